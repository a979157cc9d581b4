import type { Note } from '@warrant/protocol';
import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';

const KINDS: Record<Note['kind'], string> = {
  fact: 'Fact',
  cause: 'Confirmed cause',
  hypothesis: 'Hypothesis',
  decision: 'Decision',
  failed_approach: 'Did not work',
  question: 'Question',
  next_action: 'Next',
  not_to_do: 'Do not',
  follow_up: 'Follow-up',
};

export function Notes({ notes }: { notes: Note[] }): ReactNode {
  return (
    <ul className="space-y-2 text-sm">
      {notes.map(({ kind, text }, index) => (
        <li key={index}>
          <span className="font-medium">{KINDS[kind]}:</span> <Sentence text={text} />
        </li>
      ))}
    </ul>
  );
}
