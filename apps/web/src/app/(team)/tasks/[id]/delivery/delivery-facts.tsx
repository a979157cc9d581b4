import { useQuery } from '@tanstack/react-query';
import { type CiReading, type DeliveryState, listed, plural, shortCommit } from '@warrant/protocol';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Disclosure } from '#ui/disclosure.tsx';
import { Failure } from '#ui/failure.tsx';
import { UnifiedDiff } from '#ui/output.tsx';
import { Mark, type Tone } from '#ui/tone.tsx';
import { useTask } from '../task-context.ts';
import { useDeliveryRules } from './publish-action.tsx';

const MOST_JOBS = 12;

const JOB_TONES: Record<CiReading['jobs'][number]['state'], Tone> = {
  passed: 'good',
  failed: 'bad',
  cancelled: 'warn',
  pending: 'neutral',
  skipped: 'neutral',
};

/** Whoever can report a status chooses its address. */
export const isWebAddress = (url: string | null): url is string => /^https?:\/\//i.test(url ?? '');

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex gap-3 px-4 py-2 max-sm:flex-col max-sm:gap-0.5">
      <dt className="shrink-0 text-muted sm:w-20">{name}</dt>
      <dd className="min-w-0 flex-1">{children}</dd>
    </div>
  );
}

function Jobs({ jobs }: Pick<CiReading, 'jobs'>): ReactNode {
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1">
      {jobs.slice(0, MOST_JOBS).map(({ name, state, url }, index) => (
        <li key={index} className="flex min-w-0 items-center gap-1.5">
          <Mark tone={JOB_TONES[state]} label={state} />
          {isWebAddress(url) ? (
            <a href={url} target="_blank" rel="noreferrer" className="link">
              {name}
            </a>
          ) : (
            name
          )}
        </li>
      ))}
      {jobs.length > MOST_JOBS && <li className="text-muted">and {jobs.length - MOST_JOBS} more</li>}
    </ul>
  );
}

function MergedDiff({ digest }: { digest: string }): ReactNode {
  const { id } = useTask();
  const { data, error } = useQuery(api.tasks.logTail.queryOptions({ id, digest }, { staleTime: Infinity }));
  if (error) return <Failure error={error} />;
  return (
    <div className="space-y-2 py-2">
      {data?.cut && <p className="text-xs text-muted">Only the end is shown.</p>}
      {data?.text.split(/^(?=diff --git )/m).map((file, index) => (
        <div key={index}>
          <code className="text-xs">{/^diff --git .* "?b\/(.*?)"?$/m.exec(file)?.[1]}</code>
          <UnifiedDiff text={file} />
        </div>
      ))}
    </div>
  );
}

export function DeliveryFacts({ delivery }: { delivery: DeliveryState }): ReactNode {
  const { pushes, ci, rounds, probe, merge } = delivery;
  const most = useDeliveryRules()?.repairs.most ?? 0;
  const difference = merge?.difference;
  return (
    <dl className="divide-y text-sm">
      <Fact name="Branch">
        <code className="text-xs">{pushes.at(-1)?.branch}</code>
      </Fact>
      <Fact name="Pushed">
        <ol>
          {pushes.map(({ commit, subject }) => (
            <li key={commit}>
              <code className="mr-2 text-xs text-muted">{shortCommit(commit)}</code>
              {subject}
            </li>
          ))}
        </ol>
      </Fact>
      {ci && ci.jobs.length > 0 && (
        <Fact name="CI">
          <Jobs jobs={ci.jobs} />
        </Fact>
      )}
      {rounds > 0 && (
        <Fact name="Repairs">
          {rounds} of {plural(Math.max(most, rounds), 'round')} used
        </Fact>
      )}
      {probe && (
        <Fact name="Probe">
          <span className="flex gap-1.5">
            <Mark tone={probe.passed ? 'good' : 'bad'} label={probe.passed ? 'passed' : 'failed'} className="mt-0.5" />
            {probe.reason}
          </span>
        </Fact>
      )}
      {difference?.log && (
        <Fact name="Differs">
          <Disclosure summary={`From what was published: ${listed(difference.altered.map(({ path }) => path))}`}>
            <MergedDiff digest={difference.log} />
          </Disclosure>
        </Fact>
      )}
    </dl>
  );
}
