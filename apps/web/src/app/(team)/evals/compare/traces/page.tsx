import type { TraceStep } from '@warrant/evals/analysis';
import { labelOfRun, layerName } from '@warrant/protocol';
import clsx from 'clsx';
import { GitCompareArrows } from 'lucide-react';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { readTraces, type Traces } from '#server/evals/reading.ts';
import { requireCaller } from '#server/session.ts';
import { addressOf, paramsOf } from '#ui/address.ts';
import { buttonStyle } from '#ui/button.tsx';
import { Empty } from '#ui/empty.tsx';
import { PageTitle } from '#ui/section.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Badge, Mark, TINT } from '#ui/tone.tsx';
import { orNotFound } from '../../../tasks/or-not-found.ts';
import { trialPage } from '../../runs/links.ts';
import { TrialBadge } from '../../runs/marks.tsx';

export const metadata: Metadata = { title: 'Two traces' };

type Side = Traces['sides']['a'];

const COLUMNS = 'grid grid-cols-2 divide-x *:min-w-0 *:px-3 *:py-2';

function Heading({ side: { task, trial, run } }: { side: Side }): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-2">
      <Link href={trial ? trialPage(task.id) : `/tasks/${task.id}`} prefetch={false} className="link font-medium">
        {trial ? `${trial.caseName}, trial ${trial.repeat}` : task.title}
      </Link>
      {trial ? <TrialBadge trial={trial} /> : <Badge>{(task.outcome ?? task.status).replace('_', ' ')}</Badge>}
      {run && <p className="w-full text-muted">{labelOfRun(run.settings)}</p>}
    </div>
  );
}

function Step({ step, side }: { step: TraceStep | null; side: Side }): ReactNode {
  if (!step) return <div />;
  const clues = side.trial?.result?.clues.filter((clue) => clue.step === step.step) ?? [];
  return (
    <div className="space-y-1">
      <p className="text-muted">
        <span className="text-xs font-medium">Step {step.step}</span> {step.said}
      </p>
      {step.calls.map(({ tool, subject, ok, output }, index) => (
        <details key={index}>
          <summary>
            <span className="font-medium">{tool}</span> <code className="text-xs">{subject}</code>{' '}
            {ok === false && <Mark tone="bad" label="Failed" className="inline align-text-bottom" />}
          </summary>
          <pre className="mt-1 rounded-md bg-subtle p-2 text-xs/5 whitespace-pre-wrap">{output || 'No output.'}</pre>
        </details>
      ))}
      {clues.map(({ layer, text }) => (
        <p key={text} className={clsx('rounded-md border px-2 py-1 first-letter:uppercase', TINT.bad)}>
          <span className="font-medium">{layerName(layer)}:</span> <Sentence text={text} />
        </p>
      ))}
    </div>
  );
}

export default async function TracesPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, unknown>>;
}): Promise<ReactNode> {
  const [caller, query] = await Promise.all([requireCaller(), searchParams]);
  const { a, b } = paramsOf(['a', 'b'], (name) => query[name]);
  if (!a || !b)
    return (
      <Empty
        icon={GitCompareArrows}
        title="Two tasks are needed"
        text="Compare two runs, and choose a case that flipped."
      />
    );
  const { sides, rows } = await orNotFound(readTraces(caller, { a, b }));
  const parting = rows.findIndex(({ alike }) => !alike);
  return (
    <div className="space-y-4">
      <PageTitle title="Two traces" text="Steps that are alike face each other, and are shaded.">
        <Link href={addressOf('/compare', { a, b })} prefetch={false} className={buttonStyle()}>
          Compare their diffs
        </Link>
      </PageTitle>
      <div className="card divide-y overflow-hidden text-sm">
        <div className={COLUMNS}>
          <Heading side={sides.a} />
          <Heading side={sides.b} />
        </div>
        {rows.length === 0 && <p className="p-6 text-center text-muted">Neither task has taken a step.</p>}
        {rows.map((row, index) => (
          <div key={index}>
            {index === parting && (
              <p className="border-b border-dashed py-1 text-center text-xs font-medium">They part here</p>
            )}
            <div className={clsx(COLUMNS, row.alike && 'bg-subtle')}>
              <Step step={row.a} side={sides.a} />
              <Step step={row.b} side={sides.b} />
            </div>
          </div>
        ))}
      </div>
    </div>
  );
}
