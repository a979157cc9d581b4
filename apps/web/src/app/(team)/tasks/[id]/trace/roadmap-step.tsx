import { describeRoadmapEvent, type RoadmapEvent } from '@warrant/protocol';
import { GitCommitHorizontal, Milestone } from 'lucide-react';
import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';
import { Step } from './step.tsx';
import { Divider } from './turning-points.tsx';

export function RoadmapStep({ event }: { event: RoadmapEvent }): ReactNode {
  const text = describeRoadmapEvent(event);
  if (event.type === 'roadmap.proposed') return null;
  if (event.type === 'feature.done' || event.type === 'feature.failed') {
    const done = event.type === 'feature.done';
    return (
      <Step icon={done ? GitCommitHorizontal : undefined} tone={done ? 'good' : 'bad'} text={text}>
        <Sentence text={event.reason} />
      </Step>
    );
  }
  return (
    <Divider icon={Milestone} title={text}>
      {event.type === 'feature.started' &&
        `A fresh conversation and sandbox. The application ${event.startFailure ? 'does not run yet' : 'runs'}.`}
    </Divider>
  );
}
