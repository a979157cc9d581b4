import { saysDiskIsFull } from '@warrant/git/disk-full';
import { RepositoryError, TreeError } from '@warrant/git';
import type { EventBody, TaskState } from '@warrant/protocol';
import { EngineAway, FileError, SandboxLost, SandboxUnavailable } from '@warrant/sandbox/interface';
import { ModelError } from '../models/model.ts';
import { SetupFailed } from '../workspace/setup.ts';
import { OutOfTime } from './deadline.ts';
import { afterAttempt, afterFault, ending, engineAway, fullDisk, outOfBudget } from './outer-loop.ts';

function isFullDisk(error: unknown): boolean {
  if (error instanceof FileError) return error.code === 'no_space';
  // Those two quote a command or a provider, whose words say nothing of this disk.
  if (error instanceof SetupFailed || error instanceof ModelError) return false;
  return error instanceof Error && saysDiskIsFull(error.message);
}

/** What a fault means for the task. Null for one that is the worker's and not the task's, such as a lost lease. */
export function consequenceOf(error: unknown, state: TaskState): EventBody[] | null {
  if (isFullDisk(error)) return [fullDisk()];
  if (error instanceof EngineAway) return [engineAway()];
  if (error instanceof OutOfTime) return [outOfBudget(error.message)];
  if (error instanceof RepositoryError) return [ending('failed', 'repository', error.message)];
  if (error instanceof SetupFailed) return [ending('failed', 'setup', error.message)];
  // A sandbox may vanish while it is being made. One that cannot start at all, as with a wrong image, fails again.
  const mayPass = error instanceof SandboxLost || (error instanceof SandboxUnavailable && state.spent.faults < 2);
  if (mayPass) return [afterFault(state, 'sandbox', error.message, 1000 * 4 ** state.spent.faults)];
  if (error instanceof TreeError || error instanceof SandboxUnavailable)
    return [ending('failed', 'sandbox', error.message)];
  if (!(error instanceof ModelError)) return null;
  if (error.fault === 'transient') return [afterFault(state, 'model', error.message, error.retryAfterMs)];
  if (error.fault !== 'overflow' || state.turns.length === 0) return [ending('failed', 'model', error.message)];
  return afterAttempt(state, { ending: 'overflow', reason: error.message, approach: null, paths: [] });
}
