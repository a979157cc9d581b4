import { describeTraffic, destinationOf, type EventOf, plural } from '@warrant/protocol';
import { Globe } from 'lucide-react';
import type { ReactNode } from 'react';
import { Exact, revealed } from '#ui/exact.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Mark } from '#ui/tone.tsx';
import { Row } from '../voices.tsx';
import { Step } from './step.tsx';

export function NetworkStep({ source, requests }: EventOf<'network.used'>): ReactNode {
  const tone = requests.every(({ allowed }) => allowed) ? 'neutral' : 'warn';
  return (
    <Step icon={Globe} tone={tone} text={revealed(describeTraffic(source, requests))}>
      <div className="card divide-y">
        {requests.map((use, index) => (
          <Row
            key={index}
            mark={<Mark tone={use.allowed ? 'good' : 'bad'} label={use.allowed ? 'Allowed' : 'Refused'} />}
            aside={<span className="shrink-0 text-xs/5 text-muted">{plural(use.count, 'request')}</span>}
          >
            <code className="text-xs/5">
              <Exact text={destinationOf(use)} />
            </code>
            {!use.allowed && (
              <p className="text-muted">
                <Sentence text={use.reason} />
              </p>
            )}
          </Row>
        ))}
      </div>
    </Step>
  );
}
