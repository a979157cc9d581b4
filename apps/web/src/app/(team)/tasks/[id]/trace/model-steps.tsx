import { type EventOf, type Rung, RUNG_NAMES } from '@warrant/protocol';
import { Shuffle } from 'lucide-react';
import type { ReactNode } from 'react';
import { RUNG_LOOKS } from '#ui/rungs.ts';
import { Sentence } from '#ui/sentence.tsx';
import { Step } from './step.tsx';

export function FallbackStep({ from, model, reason }: EventOf<'model.switched'>): ReactNode {
  return (
    <Step icon={Shuffle} tone="warn" text={`Fell back from ${from} to ${model}`}>
      <Sentence text={reason} />
    </Step>
  );
}

export function RungStep({ id, status, text }: Rung): ReactNode {
  const { tone, label } = RUNG_LOOKS[status];
  return (
    <Step tone={tone} text={RUNG_NAMES[id]} aside={label} open={status === 'failed'}>
      <p>{text}</p>
    </Step>
  );
}
