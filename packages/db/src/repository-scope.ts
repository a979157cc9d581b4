import type { Prisma } from './generated/client.ts';
import { Refusal } from './refusal.ts';

/** The column that holds a row's repository, or the relation that leads to it. */
type Path =
  | 'identity'
  | 'identity, if any'
  | 'repo'
  | 'task'
  | 'task, if any'
  | 'repository'
  | 'trigger'
  | 'repository, if any';

/** Every model is listed, so that a new one cannot be overlooked. Null: its rows are of no one repository. */
const PATHS: Record<Prisma.ModelName, Path | null> = {
  Repository: 'identity',
  Task: 'identity',
  Memory: 'identity',
  EvalTrial: 'identity, if any',
  AuditEntry: 'identity, if any',
  Template: 'identity, if any',
  EvalCase: 'identity, if any',
  Grant: 'repo',
  Secret: 'repository, if any',
  Trigger: 'repository',
  Firing: 'trigger',
  Approval: 'task',
  Delivery: 'task',
  Event: 'task',
  InboxEntry: 'task',
  Pack: 'task',
  Watch: 'task',
  PullCheck: 'repository',
  PullWatch: 'repository',
  WebhookMessage: 'task, if any',

  Act: null,
  ActHead: null,
  Blob: null,
  Channel: null,
  Closure: null,
  Credential: null,
  EmailLink: null,
  Forge: null,
  // Only workers read these.
  ForgeEvent: null,
  ForgeLink: null,
  EvalSuite: null,
  EvalRun: null,
  HarnessProfile: null,
  Promotion: null,
  Installation: null,
  Instruction: null,
  Invitation: null,
  Login: null,
  Membership: null,
  Pass: null,
  Provider: null,
  Removal: null,
  Retention: null,
  RunResult: null,
  Session: null,
  SnapshotPart: null,
  // These two are only ever read together with their task's row.
  TaskFacts: null,
  TaskLink: null,
  Team: null,
  TeamAccess: null,
  TeamSetting: null,
  Throttle: null,
  Usage: null,
  User: null,
  Webhook: null,
  Worker: null,
  McpServer: null,
};

const pathOf = new Map(Object.entries(PATHS));

/** A condition that leaves out a model's rows in the hidden repositories; null if its rows are of none. */
export function outside(model: string, hidden: readonly string[]): object | null {
  const identity = { notIn: hidden };
  const path = pathOf.get(model);
  if (path === 'task') return { task: { identity } };
  if (path === 'repository') return { repository: { identity } };
  if (path === 'trigger') return { trigger: { repository: { identity } } };
  if (path === 'task, if any') return { OR: [{ taskId: null }, { task: { identity } }] };
  if (path === 'identity, if any') return { OR: [{ identity: null }, { identity }] };
  if (path === 'repository, if any') return { OR: [{ repositoryId: null }, { repository: { identity } }] };
  return path ? { [path]: identity } : null;
}

/** Anyone can name a repository by its address, and a task there would be given its credential. */
export function refuseHidden(model: string, row: object, hidden: readonly string[]): void {
  const identity = new Map<unknown, unknown>(Object.entries(row)).get(pathOf.get(model)?.replace(', if any', ''));
  if (hidden.some((each) => each === identity)) {
    throw new Refusal('forbidden', 'That repository is closed to you. An owner of your team can give you access.');
  }
}
