import type { ReactNode } from 'react';
import { Markdown } from '#ui/markdown.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Mark } from '#ui/tone.tsx';
import { AnswerBar } from './answer-bar.tsx';
import type { Deciding } from './decision.ts';

interface Props {
  question: string;
  choices: string[];
  deciding: Deciding;
}

export function QuestionRequest({ question, choices, deciding }: Props): ReactNode {
  const { decide, sent, objection } = deciding;
  return (
    <>
      <div className="max-w-3xl space-y-2 p-4">
        <Markdown text={question} className="pb-1 text-[1rem]" />
        {[...new Set(choices)].map((choice) => (
          <button
            key={choice}
            type="button"
            disabled={Boolean(sent ?? objection)}
            onClick={() => decide({ decision: 'approve', comment: choice })}
            className="flex min-h-12 w-full items-center justify-between gap-2 rounded-md border border-edge/70 px-3 py-2 text-left font-medium shadow-xs hover:bg-subtle disabled:opacity-50 sm:min-h-10"
          >
            <Sentence text={choice} />
            {sent?.comment === choice && <Mark tone="busy" />}
          </button>
        ))}
      </div>
      <AnswerBar
        deciding={deciding}
        labels={{ text: choices.length > 0 ? 'Or write an answer' : 'Your answer', deny: 'Decline', approve: 'Answer' }}
        approval={(text) => (text.trim() ? {} : null)}
      />
    </>
  );
}
