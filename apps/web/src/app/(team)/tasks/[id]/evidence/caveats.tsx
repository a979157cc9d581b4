import type { Evidence, Finding } from '@warrant/protocol';
import { CircleMinus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';
import { Mark } from '#ui/tone.tsx';
import { Capped } from '../capped.tsx';
import { useTask } from '../task-context.ts';
import { Claimed, Observed, Row } from '../voices.tsx';

const located = ({ path, line, text }: Finding): string =>
  path ? `\`${path}${line ? `:${line}` : ''}\` ${text}` : text;

function Seen({ title, tone, texts }: { title: string; tone: 'warn' | 'neutral'; texts: string[] }): ReactNode {
  if (texts.length === 0) return null;
  return (
    <Observed title={title}>
      <Capped most={8} items={texts}>
        {(text, index) => (
          <Row key={index} mark={<Mark tone={tone} icon={tone === 'neutral' ? CircleMinus : undefined} />}>
            <Sentence text={text} />
          </Row>
        )}
      </Capped>
    </Observed>
  );
}

function Said({ title, by, texts }: { title: string; by?: string; texts: string[] }): ReactNode {
  if (texts.length === 0) return null;
  return (
    <Claimed title={title} by={by}>
      <ul className="space-y-1 text-sm has-[li+li]:list-disc has-[li+li]:pl-4">
        {texts.map((text, index) => (
          <li key={index}>
            <Sentence text={text} />
          </li>
        ))}
      </ul>
    </Claimed>
  );
}

function opinionOf({ doubts, unavailable }: NonNullable<Evidence['review']>): string[] {
  if (unavailable) return [`The reviewer gave no opinion. ${unavailable}`];
  return doubts.length > 0 ? doubts.map(located) : ['It raised no doubts, which proves nothing.'];
}

export function Destructive({ destructive }: Evidence): ReactNode {
  return <Seen title="Statements that can lose data" tone="warn" texts={destructive.map(located)} />;
}

/** All that the verdict does not cover. */
export function Caveats({ evidence }: { evidence: Evidence }): ReactNode {
  const { notes, project } = useTask().state;
  const { notRun, knownFailures, flaky, audit, claim, review } = evidence;
  return (
    <>
      <Seen title="Not run" tone="neutral" texts={notRun.map(({ what, reason }) => `${what}: ${reason}`)} />
      <Seen title="Failing already, before any work" tone="neutral" texts={knownFailures} />
      <Seen title="Flaky tests, which prove nothing" tone="warn" texts={flaky} />
      <Seen title="Audit of the diff" tone="warn" texts={audit.map(located)} />
      <Seen title="About the repository" tone="warn" texts={project?.warnings ?? []} />
      <Said title="Risks" texts={claim.risks} />
      <Said title="Not done" texts={claim.notDone} />
      <Said title="Follow-ups" texts={notes.filter(({ kind }) => kind === 'follow_up').map(({ text }) => text)} />
      {review && <Said title="Reviewer's doubts" by="A model's opinion" texts={opinionOf(review)} />}
    </>
  );
}
