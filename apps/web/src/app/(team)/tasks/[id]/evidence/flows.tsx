import type { FlowEvidence, Replay } from '@warrant/protocol';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';
import { Mark, type Tone } from '#ui/tone.tsx';
import { useTask } from '../task-context.ts';
import { Observed, Row } from '../voices.tsx';

const TONES: Record<FlowEvidence['standing'], Tone> = { proves: 'good', holds: 'good', fails: 'bad', void: 'warn' };

function Side({ name, steps, replay }: { name: string; steps: string[]; replay: Replay }): ReactNode {
  const { stepsPassed, failure, screenshot } = replay;
  const source = `/api/v1/tasks/${useTask().id}/files/${screenshot?.digest}`;
  return (
    <figure className="min-w-0 space-y-2">
      <figcaption>
        <span className="font-medium">{name}</span>
        <span className="text-muted">{failure === null ? ': passes' : `: stops at step ${stepsPassed + 1}`}</span>
      </figcaption>
      {screenshot ? (
        <a href={source} target="_blank" rel="noreferrer" className="block">
          <img
            src={source}
            alt={`The page ${name.toLowerCase()}`}
            className="aspect-8/5 w-full rounded-md border object-contain"
          />
        </a>
      ) : (
        <p className="grid aspect-8/5 place-items-center rounded-md border border-dashed text-muted">No page opened</p>
      )}
      <ol className="space-y-1">
        {steps.map((step, index) => {
          const [tone, label]: [Tone, string] =
            index < stepsPassed
              ? ['good', 'Passed']
              : index === stepsPassed
                ? ['bad', 'Failed']
                : ['neutral', 'Not taken'];
          return (
            <li key={index} className={clsx('flex gap-2 text-xs/4', tone === 'neutral' && 'text-muted')}>
              <Mark tone={tone} label={label} />
              <div className="min-w-0">
                <p className="font-mono">{step}</p>
                {tone === 'bad' && <p className="mt-0.5 line-clamp-4 text-muted">{failure}</p>}
              </div>
            </li>
          );
        })}
      </ol>
    </figure>
  );
}

export function Flows({ flows = [] }: { flows: FlowEvidence[] | undefined }): ReactNode {
  return flows.map(({ steps, required, before, after, standing, reason }) => (
    <Observed key={String(required)} title="In the browser">
      <Row mark={<Mark tone={TONES[standing]} />}>
        <Sentence text={reason} />
      </Row>
      <div className="grid gap-4 p-4 text-sm sm:grid-cols-2">
        <Side name="Before the change" steps={steps} replay={before} />
        <Side name="After the change" steps={steps} replay={after} />
      </div>
    </Observed>
  ));
}
