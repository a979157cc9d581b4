import { useQuery } from '@tanstack/react-query';
import type { TaskState } from '@warrant/protocol';
import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { describePlace } from '#ui/place.ts';
import { Sentence } from '#ui/sentence.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { Elapsed } from '#ui/time.tsx';
import { Badge } from '#ui/tone.tsx';
import { liveKey, type Log } from '../log/log.ts';
import { useTask } from '../task-context.ts';
import { describeCall } from '../trace/call-sentence.ts';
import { PauseAction } from './actions.tsx';
import { Banner } from './banner.tsx';
import { PhaseBadge } from './phase-badge.tsx';

function doing(state: TaskState, { events, live }: Log): string {
  const [open] = state.openCalls;
  if (!state.project) return 'Fetching the repository';
  if (state.judging) return live[liveKey('verifier')] || 'Testing the work in fresh sandboxes';
  if (events.findLast(({ type }) => type.startsWith('setup.'))?.type === 'setup.started') return 'Running setup';
  if (state.project.change) return live[liveKey('verifier')] || 'Testing the change in fresh sandboxes';
  if (state.submission.mode === 'environment') return "Running the repository's tests";
  if (state.roadmap?.stage.type === 'between') return "Trying the next feature's check, and the application";
  if (events.at(-1)?.type === 'model.retrying') return 'Waiting to ask the model again';
  if (!open) return state.attempt ? 'Waiting for the model' : 'Preparing the sandbox';
  const { doing: verb, subject } = describeCall(open.call);
  return subject ? `${verb} \`${subject.split('\n', 1)[0]?.replaceAll('`', "'").slice(0, 120)}\`` : verb;
}

function labelOf({ status, judging, submission }: TaskState, expected: TaskState): string {
  if (expected.cancelledBy) return 'Cancelling';
  if (expected.status === 'paused') return 'Pausing';
  if (status === 'queued') return 'Queued';
  if (expected.rewinding) return 'Rewinding';
  return judging || submission.change ? 'Verifying' : 'Working';
}

export function Progress({ log }: { log: Log }): ReactNode {
  const { id, state, expected } = useTask();
  const queued = state.status === 'queued';
  const workers = useQuery(api.workers.count.queryOptions(undefined, { refetchInterval: 10_000 }));
  const place = useQuery(api.tasks.place.queryOptions({ id }, { enabled: queued, refetchInterval: 2500 })).data;
  const label = labelOf(state, expected);
  const waiting = place ? describePlace(place) : 'Waiting for a worker';
  return (
    <Banner
      standing={{ ...STANDINGS[state.status], label }}
      beside={
        <>
          {label !== 'Verifying' && <PhaseBadge />}
          {state.planning && (
            <Badge>
              <Lock /> Read-only until the plan is approved
            </Badge>
          )}
        </>
      }
      actions={!expected.cancelledBy && <PauseAction />}
      text={
        workers.data === 0 ? (
          <Sentence text="No worker is running. The task goes on when one starts. Run `warrant doctor` on the server to find out why." />
        ) : (
          <p>
            <Sentence text={queued ? waiting : doing(state, log)} />
            <span className="text-muted">
              {' · '}
              <Elapsed since={state.updatedAt} />
            </span>
          </p>
        )
      }
    />
  );
}
