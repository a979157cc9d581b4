import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';
import { useTask } from '../task-context.ts';
import { AnswerBar } from './answer-bar.tsx';
import type { Deciding } from './decision.ts';

const LABELS = { text: 'Advice for the next attempt (optional)', deny: 'Stop here', approve: 'Try again' };

export function RetryRequest({ failure, deciding }: { failure: string; deciding: Deciding }): ReactNode {
  const { earlierAttempts } = useTask().state;
  const tried = earlierAttempts.map(({ approach }, index) => ({ approach, number: index + 1 })).slice(-2);
  return (
    <>
      <dl className="max-w-3xl space-y-3 p-4 text-sm">
        <div>
          <dt className="font-medium">What went wrong both times</dt>
          <dd className="text-ink/80">
            <Sentence text={failure} />
          </dd>
        </div>
        {tried.map(
          ({ approach, number }) =>
            approach && (
              <div key={number}>
                <dt className="font-medium">Attempt {number}, in the agent's words</dt>
                <dd className="line-clamp-4 text-ink/80">
                  <Sentence text={approach} />
                </dd>
              </div>
            ),
        )}
      </dl>
      <AnswerBar deciding={deciding} labels={LABELS} />
    </>
  );
}
