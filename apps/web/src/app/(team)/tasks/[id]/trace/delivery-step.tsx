import { type DeliveryEvent, describeDeliveryEvent } from '@warrant/protocol';
import { GitMerge, GitPullRequestArrow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';
import type { Tone } from '#ui/tone.tsx';
import { Step } from './step.tsx';

function toneOf(event: DeliveryEvent): Tone {
  if (event.type === 'delivery.checked' && event.ci.state === 'passed') return 'good';
  if (event.type === 'delivery.checked' && event.ci.state === 'failed') return 'bad';
  if (event.type === 'delivery.probed') return event.probe.passed ? 'good' : 'bad';
  return event.type === 'delivery.failed' || event.type === 'delivery.stalled' ? 'warn' : 'neutral';
}

export function DeliveryStep({ event }: { event: DeliveryEvent }): ReactNode {
  const text = event.type === 'delivery.pushing' ? null : describeDeliveryEvent(event);
  if (!text) return null;
  const icon = event.type === 'delivery.merged' ? GitMerge : GitPullRequestArrow;
  return (
    <Step icon={icon} tone={toneOf(event)} text={<Sentence text={text} />}>
      {event.type === 'delivery.returned' && (
        <pre className="max-h-96 overflow-auto text-xs whitespace-pre-wrap" tabIndex={0}>
          {[event.quoted, event.text].filter(Boolean).join('\n\n')}
        </pre>
      )}
    </Step>
  );
}
