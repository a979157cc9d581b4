import { z } from 'zod';
import { Person } from './contract.ts';
import { ChangedFile } from './evidence.ts';
import { Project } from './settings.ts';
import { typed } from './text.ts';

export const PublishBody = z.object({
  /** The only way out for work that is neither verified nor accepted. */
  draft: z.boolean().default(false),
  /** First move the work onto the newest commit of the branch that it is for, and verify it again. */
  rebase: z.boolean().default(false),
  /** The commit's subject, in place of one made from the agent's summary. */
  title: typed(200).optional(),
});
export type PublishBody = z.infer<typeof PublishBody>;

/** What stands behind a tree. `awaiting_ci`: all is proven but a suite that is left to CI. */
export const Backing = z.enum(['verified', 'accepted', 'awaiting_ci', 'unverified']);
export type Backing = z.infer<typeof Backing>;

/** One move of the branch. */
export const Push = z.object({
  branch: z.string(),
  /** The branch that the work is to be merged into. */
  target: z.string(),
  commit: z.string(),
  subject: z.string(),
  /** What the branch must point to for the push to happen; null if it must not exist. */
  fromCommit: z.string().nullable(),
  /** The task's tree, the base that it was made on, and the repository's commit behind that base. */
  tree: z.string(),
  base: z.object({ commit: z.string(), tree: z.string(), origin: z.string() }),
});
export type Push = z.infer<typeof Push>;

export const Pull = z.object({ number: z.int(), url: z.string(), draft: z.boolean() });
export type Pull = z.infer<typeof Pull>;

/** What the forge says of one commit. `none`: nothing reported on it in time. */
export const CiReading = z.object({
  commit: z.string(),
  state: z.enum(['none', 'pending', 'passed', 'failed']),
  jobs: z.array(
    z.object({
      name: z.string(),
      state: z.enum(['pending', 'passed', 'failed', 'cancelled', 'skipped']),
      url: z.string().nullable(),
    }),
  ),
});
export type CiReading = z.infer<typeof CiReading>;

export const ProbeReading = z.object({ commit: z.string(), url: z.string(), passed: z.boolean(), reason: z.string() });
export type ProbeReading = z.infer<typeof ProbeReading>;

export const Merge = z.object({
  /** The commit that the forge made. */
  commit: z.string(),
  method: z.enum(['merge', 'squash', 'rebase', 'fast_forward']).nullable(),
  mergedBy: z.string().nullable(),
  at: z.string(),
  /** Null where the commit could not be read. */
  difference: z
    .object({
      /** What the merge holds beyond the published change on the target of that moment, and the digest of its diff. */
      altered: z.array(ChangedFile),
      log: z.string().nullable(),
      /** How many files the target had changed since the base, and those of them that the change touches too. */
      moved: z.int(),
      shared: z.array(z.string()),
    })
    .nullable(),
});
export type Merge = z.infer<typeof Merge>;

const event = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> => z.object({ type: z.literal(type), ...shape });

export const DELIVERY_EVENTS = [
  /** The intent. Until `delivery.pushed` follows, only the remote knows whether it happened. */
  event('delivery.pushing', { push: Push }),
  event('delivery.pushed', { commit: z.string(), branch: z.string() }),
  /** The pull request and the status check say what stands behind the commit. A plain remote has neither. */
  event('delivery.announced', { commit: z.string(), backing: Backing, pull: Pull.nullable() }),
  /** With `passing`, it is tried again. */
  event('delivery.failed', { reason: z.string(), passing: z.boolean() }),
  /** The work now stands on `project`. `tipCommit` is the branch's commit whose changes it has taken in. */
  event('delivery.rebased', {
    cause: z.enum(['wish', 'conflict', 'commits']),
    project: Project,
    tree: z.string(),
    tipCommit: z.string().nullable(),
    /** Files that hold conflict markers, for the agent to resolve. */
    conflicts: z.array(z.string()),
  }),
  event('delivery.checked', { ci: CiReading }),
  /** A round of repair begins. `text` is the request, and `quoted` is what CI printed. */
  event('delivery.returned', {
    cause: z.enum(['ci', 'review']),
    commit: z.string(),
    text: z.string(),
    quoted: z.string().nullable(),
    /** The forge's mark of the comments that have been read. */
    cursor: z.string().nullable(),
  }),
  /** Something calls for a round of repair, and gets none. */
  event('delivery.stalled', { cause: z.enum(['ci', 'review', 'conflict']), commit: z.string(), reason: z.string() }),
  event('delivery.probed', { probe: ProbeReading }),
  event('delivery.merged', { merge: Merge }),
  event('delivery.closed', {}),
  /** Nothing more is awaited. */
  event('delivery.settled', {}),
] as const;

export type DeliveryEventBody = z.infer<(typeof DELIVERY_EVENTS)[number]>;
export type Stall = Omit<Extract<DeliveryEventBody, { type: 'delivery.stalled' }>, 'type'>;

export const isDeliveryEvent = <Event extends { type: string }>(
  candidate: Event,
): candidate is Extract<Event, { type: DeliveryEventBody['type'] }> => candidate.type.startsWith('delivery.');

/** A request that one tree go out. */
export interface Wish extends PublishBody {
  /** Null where the policy asked. */
  by: Person | null;
  tree: string;
  at: string;
}

/** How far a task's work has gone towards being merged. */
export interface DeliveryState {
  wish: Wish | null;
  /** A push whose outcome is not in the log. */
  pushing: Push | null;
  pushes: (Push & { at: string })[];
  /** The branch's newest commit whose changes the work holds. */
  tip: string | null;
  /** People's commits are on the branch, so it is never rewritten. */
  shared: boolean;
  /** The step after which the base last moved, and the files that conflicted then. */
  rebased: { step: number; conflicts: string[] } | null;
  announced: { commit: string; backing: Backing } | null;
  pull: Pull | null;
  /** The forge is asked for news. */
  following: boolean;
  ci: (CiReading & { at: string }) | null;
  /** Rounds of repair so far, and what began the one that is under way. */
  rounds: number;
  repairing: 'ci' | 'review' | 'conflict' | null;
  /** The last commit whose failure in CI went to the agent. */
  repaired: string | null;
  cursor: string | null;
  stalls: Stall[];
  probe: ProbeReading | null;
  merge: Merge | null;
  closed: boolean;
  /** `tries` counts the failures in a row. */
  problem: { reason: string; passing: boolean; tries: number } | null;
}

export const NO_DELIVERY: DeliveryState = {
  wish: null,
  pushing: null,
  pushes: [],
  tip: null,
  shared: false,
  rebased: null,
  announced: null,
  pull: null,
  following: false,
  ci: null,
  rounds: 0,
  repairing: null,
  repaired: null,
  cursor: null,
  stalls: [],
  probe: null,
  merge: null,
  closed: false,
  problem: null,
};

export const DeliveryStageId = z.enum([
  'unpublished',
  'publishing',
  'delayed',
  'stopped',
  'working',
  'behind',
  'pushed',
  'ci_pending',
  'ci_none',
  'ci_passed',
  'ci_failed',
  'unfollowed',
  'closed',
  'merged',
]);
export type DeliveryStageId = z.infer<typeof DeliveryStageId>;

/** As much of delivery as a list shows. `pull` is the pull request's number. */
export const DeliverySummary = z.object({ stage: DeliveryStageId, pull: z.int().nullable() });
export type DeliverySummary = z.infer<typeof DeliverySummary>;
