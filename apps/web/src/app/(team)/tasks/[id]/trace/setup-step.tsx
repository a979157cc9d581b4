import type { EventOf } from '@warrant/protocol';
import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import { Output } from '#ui/output.tsx';
import { duration } from '#ui/time.tsx';
import { StoredLog } from '../stored-log.tsx';
import { Step } from './step.tsx';

interface Props {
  command: string;
  finished: EventOf<'setup.finished'> | undefined;
  /** Null unless it is running now. */
  live: string | null;
}

export function SetupStep({ command, finished, live }: Props): ReactNode {
  if (finished) {
    return (
      <Step
        icon={Package}
        tone={finished.ok ? 'neutral' : 'bad'}
        text={finished.ok ? 'Set up with' : 'Setup failed:'}
        subject={command}
        aside={duration(finished.durationMs)}
      >
        <StoredLog digest={finished.log} fromEnd />
      </Step>
    );
  }
  if (live === null) return <Step icon={Package} text="Setting up with" subject={command} aside="not finished" />;
  return (
    <Step tone="busy" text="Setting up with" subject={command} open>
      {live && <Output text={live} fromEnd />}
    </Step>
  );
}
