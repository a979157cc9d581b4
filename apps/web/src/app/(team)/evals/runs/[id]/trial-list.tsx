import { byCase } from '@warrant/evals/analysis';
import { standingOf } from '@warrant/evals/words';
import { layerName, type Trial } from '@warrant/protocol';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';
import { Badge, Mark } from '#ui/tone.tsx';
import { trialPage } from '../links.ts';
import { toneOf } from '../marks.tsx';

const layerOf = ({ result }: Trial): string | undefined => result?.clues[0]?.layer;

/** One row for each case, with a mark for each of its trials and the cause of its first failure. */
export function TrialList({ trials }: { trials: Trial[] }): ReactNode {
  // The chart of layers leads to the first trial of each.
  const firsts = new Map(trials.toReversed().map((trial) => [layerOf(trial), trial]));
  return (
    <section aria-label="Trials" className="card overflow-hidden">
      <h2 className="border-b px-4 py-3 font-semibold">Trials</h2>
      <ul className="divide-y text-sm">
        {[...byCase(trials)].map(([caseId, own]) => {
          const [first] = own;
          if (!first) return null;
          const { caseName, task } = first;
          const failed = own.find(({ result }) => result?.clues.length);
          const clue = failed?.result?.clues[0];
          return (
            <li key={caseId} className="px-4 py-2 has-target:bg-ink/5">
              <div className="flex flex-wrap items-center justify-between gap-x-4">
                <Link href={trialPage(failed?.task ?? task)} prefetch={false} className="font-medium hover:underline">
                  {caseName}
                </Link>
                <span className="-mr-1.5 flex flex-wrap">
                  {own.map((trial) => (
                    <Link
                      key={trial.task}
                      id={firsts.get(layerOf(trial)) === trial ? layerOf(trial) : undefined}
                      href={trialPage(trial.task)}
                      prefetch={false}
                      title={standingOf(trial)}
                      className="scroll-mt-24 rounded p-1.5 hover:bg-ink/6"
                    >
                      <Mark tone={toneOf(trial)} label={`${caseName}, trial ${trial.repeat}: ${standingOf(trial)}`} />
                    </Link>
                  ))}
                </span>
              </div>
              {clue && (
                <p className="text-muted">
                  <Badge>
                    {layerName(clue.layer)}, step {clue.step}
                  </Badge>{' '}
                  <Sentence text={clue.text} />
                </p>
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
