import { z } from 'zod';
import { Attachment, Uncommitted, UncommittedUpload, Uploads } from './attachment.ts';
import { Budget } from './budget.ts';
import { CaseLink } from './case.ts';
import { AskedChange } from './check.ts';
import { CompactionStrategy } from './context.ts';
import { BenchmarkInput, Commands, CriterionText, Globs, HiddenCheckInput, Kind, Level } from './contract.ts';
import { DeliverySummary } from './delivery.ts';
import { FlowSteps } from './flow.ts';
import { ProviderTest } from './ladder.ts';
import { Mining } from './mining.ts';
import { ModelChoice } from './model-settings.ts';
import { Origin } from './origin.ts';
import { Rules } from './policy.ts';
import { typed } from './text.ts';
import { Promoted, TrialTerms } from './trial.ts';

export const Status = z.enum(['queued', 'running', 'waiting', 'paused', 'ended']);
export type Status = z.infer<typeof Status>;

export const Outcome = z.enum(['verified', 'unverified', 'rejected', 'answered', 'gave_up', 'failed', 'cancelled']);
export type Outcome = z.infer<typeof Outcome>;

/** Why a task ended, more exactly than its outcome says. */
export const Cause = z.enum([
  'verdict',
  'gave_up',
  'cancelled',
  'repository',
  'setup',
  'environment',
  'sandbox',
  'model',
  'budget',
  'stuck',
  'internal',
]);
export type Cause = z.infer<typeof Cause>;

export const Priority = z.enum(['low', 'normal', 'high']);
export type Priority = z.infer<typeof Priority>;

/** The switches of the harness. Each task records the profile that it ran under. */
export const Profile = z.strictObject({
  version: z.literal(1).default(1),
  plan: z.boolean().default(true),
  notes: z.boolean().default(true),
  contract: z.boolean().default(true),
  rules: z.boolean().default(true),
  questions: z.boolean().default(true),
  reviewer: z.boolean().default(true),
  /** Moving to the fallback model while a provider is down. On unless false. */
  fallback: z.boolean().optional(),
  /** The `browser` tool, and the agent's own browser flow. */
  browser: z.boolean().default(true),
  compaction: CompactionStrategy.default('summarise'),
  /** Stuck detection, `explore`, `remember` with what was remembered, and telling the model what fails at the base. */
  stuck: z.boolean().default(true),
  subagents: z.boolean().default(true),
  memory: z.boolean().default(true),
  baseline: z.boolean().default(true),
  mcp: z.boolean().default(true),
  skills: z.boolean().default(true),
  hooks: z.boolean().default(true),
  plugins: z.boolean().default(true),
  /** The tools `apply_patch`, `ast_edit` and `process`; `read` of images, and `search` by file name. */
  patches: z.boolean().default(true),
  structure: z.boolean().default(true),
  processes: z.boolean().default(true),
  images: z.boolean().default(true),
  names: z.boolean().default(true),
  /** Publishing, and the rounds of repair that CI, a review or a conflict asks for. On unless false. */
  delivery: z.boolean().optional(),
  repairs: z.boolean().optional(),
  /** Time for the proof map; 0 switches it off. */
  proofSeconds: z.number().min(0).max(3600).default(30),
});
export type Profile = z.infer<typeof Profile>;

/** Forms and scripts send null or a blank for "not given". */
const omitBlanks = (value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(
        Object.entries(value).filter(
          ([key, field]) =>
            key === 'repo' || key === 'goal' || !(field === null || (typeof field === 'string' && !field.trim())),
        ),
      )
    : value;

const SubmissionFields = z.strictObject({
  repo: typed(2000),
  goal: typed(100_000),
  ref: typed(250).optional(),
  /** A branch, or a pull request as `#12` or its address. The task starts from it, and publishes onto it. */
  continues: typed(2000).optional(),
  kind: Kind.default('change'),
  checks: Commands.default([]),
  hiddenChecks: z.array(HiddenCheckInput).max(20).default([]),
  benchmark: BenchmarkInput.optional(),
  scope: Globs.default([]),
  criteria: z.array(CriterionText).max(50).default([]),
  level: Level.optional(),
  /** What a person would do in a browser to see that it is done. */
  flow: FlowSteps.optional(),
  setup: typed(8000).optional(),
  /**
   * `plan` is read-only until a person approves a plan. `environment` only tries the setup and the tests. `project`
   * splits the goal into features, and gives each a session.
   */
  mode: z.enum(['auto', 'plan', 'environment', 'project']).default('auto'),
  rules: Rules.prefault({}),
  /** Among the team's own tasks. */
  priority: Priority.default('normal'),
  /** A task's own `fallbackModel` also takes the attempts after the first. */
  ...ModelChoice.shape,
  providerTest: ProviderTest.optional(),
  budget: Budget.prefault({}),
  profile: Profile.prefault({}),
  attachments: z.array(Attachment).optional(),
  uncommitted: Uncommitted.optional(),
  origin: Origin.optional(),
  /** Makes the task a check. */
  change: AskedChange.optional(),
  /** The eval case that it works on. */
  evalCase: CaseLink.optional(),
  /** With the mode `environment`: it turns past changes into eval cases. */
  mining: Mining.optional(),
  trial: TrialTerms.optional(),
  promoted: Promoted.optional(),
});

/** A task as it was submitted. */
export const Submission = z
  .preprocess(omitBlanks, SubmissionFields)
  .refine(({ mode, kind }) => mode !== 'project' || kind === 'change', {
    path: ['kind'],
    error: 'must be change for a project, whose features are each proven by a check',
  });
export type Submission = z.infer<typeof Submission>;
export type SubmissionInput = z.input<typeof SubmissionFields>;

/** The body of `POST /tasks`: a submission whose files have yet to be stored. */
export const TaskRequest = z.preprocess(
  omitBlanks,
  SubmissionFields.omit({
    origin: true,
    change: true,
    evalCase: true,
    mining: true,
    trial: true,
    promoted: true,
  }).extend({
    attachments: Uploads.optional(),
    uncommitted: UncommittedUpload.optional(),
  }),
);
export type TaskRequest = z.infer<typeof TaskRequest>;

/** The body of `POST /checks`. */
export const CheckRequest = z.strictObject({
  ...SubmissionFields.pick({
    repo: true,
    checks: true,
    benchmark: true,
    scope: true,
    level: true,
    setup: true,
    priority: true,
    profile: true,
  }).shape,
  /** The default branch, if left out. */
  base: typed(250).nullish(),
  head: typed(250),
  kind: Kind.exclude(['question']).default('change'),
  /** What the change is meant to do. Its commit messages, if left out. */
  goal: typed(100_000).nullish(),
  /** A git pack with the commits that the repository does not have. */
  commits: UncommittedUpload.pick({ base64: true }).optional(),
});
export type CheckRequest = z.infer<typeof CheckRequest>;

/** A task as lists and `GET /tasks/:id` give it. */
export const TaskSummary = z.object({
  id: z.string(),
  title: z.string(),
  repo: z.string(),
  kind: Kind,
  status: Status,
  outcome: Outcome.nullable(),
  /** Why it ended, or why it is paused. */
  reason: z.string().nullable(),
  submitter: z.string(),
  acceptedBy: z.string().nullable(),
  /** The model's turns come from a recording. */
  replay: z.boolean(),
  steps: z.int(),
  /** Of the model calls whose price is known. */
  usd: z.number(),
  priority: Priority,
  forkOf: z.string().nullable(),
  /** Absent in the answers of an earlier release. */
  delivery: DeliverySummary.optional(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
});
export type TaskSummary = z.infer<typeof TaskSummary>;

/** A `repo` that starts with this names a bundled sample, whose model turns are a replay. */
export const SAMPLE_PREFIX = 'sample:';

/** A provider's test or an eval may borrow a sample's repository, and has a real model work on it. */
export const isReplay = ({ repo, providerTest, evalCase, mining }: Submission): boolean =>
  repo.startsWith(SAMPLE_PREFIX) && !providerTest && !evalCase && !mining;

/** The first line of a goal, cut to fit a list. */
export function titleOf(goal: string): string {
  const characters = Array.from(goal.split('\n', 1)[0]?.replace(/^#+\s+/, '') ?? '');
  return characters.length > 140 ? `${characters.slice(0, 139).join('').trimEnd()}…` : characters.join('');
}
