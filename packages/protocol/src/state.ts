import { z } from 'zod';
import type { Approval } from './approval.ts';
import type { Attachment } from './attachment.ts';
import type { Budget, Use } from './budget.ts';
import type { TestGrade } from './case.ts';
import type { Recollection } from './context.ts';
import type { Contract, Person } from './contract.ts';
import type { DeliveryState } from './delivery.ts';
import type { Claim, Evidence } from './evidence.ts';
import type { HookRun } from './hooks.ts';
import type { BranchBody } from './input.ts';
import type { Rung } from './ladder.ts';
import type { Opening } from './moment.ts';
import type { Repetition } from './repetition.ts';
import type { Roadmap } from './roadmap.ts';
import type { Project } from './settings.ts';
import type { Note, PlanStep, ToolCall, ToolResult, Turn } from './step.ts';
import type { Cause, Outcome, Status, Submission } from './task.ts';

export interface OpenCall {
  call: ToolCall;
  /** Its intent is in the log, so its effect may have happened. */
  started: boolean;
  /** Its result, while hooks still run after it. */
  returned?: ToolResult;
  /** Null for a hook that has started and not finished. */
  hooks?: Record<string, HookRun | null>;
}

export interface Ending {
  outcome: Outcome;
  cause: Cause;
  reason: string;
  at: string;
}

export const Pause = z.object({
  /** `fault`: the provider or a sandbox is failing for now. `disk`: the worker's disk is full. `engine`: Docker is away. */
  cause: z.enum(['person', 'fault', 'disk', 'engine']),
  reason: z.string(),
  /** When it goes on by itself. */
  until: z.iso.datetime().nullable(),
});
export type Pause = z.infer<typeof Pause>;

export const EndedAttempt = z.object({
  /** `overflow`: the conversation outgrew the model's window. `silent`: the model stopped calling tools. `stuck`: it went in circles. */
  ending: z.enum(['rejected', 'overflow', 'silent', 'stuck']),
  reason: z.string(),
  /** What the agent said it had done, and the paths that it changed. */
  approach: z.string().nullable(),
  paths: z.array(z.string()),
  /** The tree that it left, and the tree that the next attempt starts from. */
  tree: z.string(),
  nextTree: z.string(),
});
export type EndedAttempt = z.infer<typeof EndedAttempt>;

/** What has been used of the budget. A follow-up starts it afresh. */
export interface Spent extends Use {
  verifications: number;
  /** Those that have ended. */
  attempts: number;
  /** Workers that have died on it since it last got anywhere. */
  crashes: number;
  /** Pauses for a fault since the model last answered. */
  faults: number;
  /** Replies in a row that called no tool. */
  silences: number;
  warned: boolean;
  /** Approvals that were denied. The same thing is not asked for twice. */
  denials: string[];
}

export interface TaskState {
  seq: number;
  createdAt: string;
  updatedAt: string;
  /** Time is charged up to here. Input does not move it, since it may be logged long after a worker died. */
  chargedAt: string;
  submission: Submission;
  submitter: Person;
  status: Status;
  ending: Ending | null;
  pause: Pause | null;
  /** A worker has taken over from another, and has not yet finished anything. */
  recovering: boolean;
  cancelledBy: Person | null;
  rewinding: (BranchBody & { by: Person }) | null;
  forkOf: { task: string; step: number } | null;
  /** The number of the last inbox entry in the log. */
  inboxRead: number;

  goalVersion: number;
  contract: Contract;
  /** The highest number that a criterion has had. */
  lastCriterion: number;
  project: Project | null;
  /** The last saved tree; null until the project is read. */
  tree: string | null;
  /** Where the present work began, if that is not the base: at a follow-up, a rewind or a fork. */
  startTree: string | null;
  /** The name of the agent's sandbox, which may be gone. */
  sandbox: string | null;
  /** No plan has been approved yet, so the workspace is read-only. */
  planning: boolean;
  /** Null unless the task is a project. */
  roadmap: Roadmap | null;
  /** For people, beside the project's own. */
  warnings: string[];

  attempt: Opening | null;
  earlierAttempts: EndedAttempt[];
  /** The model to ask in place of the provider's own. */
  model: string | null;
  /** The model that was left because its provider was down. It is the fallback's own fallback. */
  fellBackFrom: string | null;
  /** Of a provider's test. */
  rungs: Rung[];
  /** All that people have told the model, which each new attempt is told again. */
  said: string[];
  /** The files of the submission and of messages, each under a name of its own. */
  attachments: Attachment[];
  /** A person has said something since the model last replied. */
  unheard: boolean;
  /** Messages for when the agent has finished, under their numbers in the inbox. */
  queued: { number: number; text: string; by: Person }[];
  /** A person wants the open calls stopped. */
  interrupted: boolean;
  turns: Turn[];
  /** Text for the model that waits until the open calls have their results. */
  held: string[];
  openCalls: OpenCall[];
  context: Recollection;
  repetition: Repetition;
  /** The conversation of each subagent at work, under the call that started it. */
  explorations: Record<string, Turn[]>;
  /** What fails at the base, as far as the baseline has run. */
  baseline: string[];
  steps: number;
  tokens: { input: number; output: number };
  /** Of the input tokens; null while no provider has said. */
  cachedTokens: number | null;
  budget: Budget;
  spent: Spent;
  /** Over the task's whole life. `unpriced`: some call's cost is unknown. */
  used: Use & { unpriced: boolean };
  plan: PlanStep[];
  notes: Note[];

  /** A verdict is due. `call` is null when a person asked for it, and then no model is called. */
  judging: { call: string | null; claim: Claim } | null;
  evidence: Evidence | null;
  /** Work has gone on since the evidence was gathered. */
  superseded: boolean;
  /** Seconds that a reviewer has added to the proof map and that are not yet spent. */
  proofSeconds: number;
  approvals: Approval[];
  /** By criterion id. They lapse when the tree changes. */
  signOffs: Record<string, Person>;
  acceptance: { by: Person; reason: string; at: string } | null;
  delivery: DeliveryState;
  /** What the hidden tests said of a trial. */
  grade: TestGrade | null;
}

/** The evidence speaks of earlier work, or of another contract than the task now has. */
export const isStale = ({ evidence, tree, contract, superseded }: TaskState): boolean =>
  evidence !== null && (superseded || evidence.tree !== tree || evidence.contractVersion !== contract.version);

export const pendingApproval = (state: TaskState): Approval | undefined =>
  state.approvals.find(({ status }) => status === 'pending');

/** After any other ending there is no work to grade, or no place to grade it in. */
const GRADED: Cause[] = ['verdict', 'gave_up', 'budget', 'stuck', 'model', 'environment'];

export const awaitsGrade = ({ submission, ending, project, grade }: TaskState): boolean =>
  Boolean(submission.trial && project && ending && !grade && GRADED.includes(ending.cause));

/** The log leaves something for a worker to do. */
export const needsWorker = (state: TaskState): boolean =>
  Boolean(state.pause?.until) ||
  state.status === 'queued' ||
  state.status === 'running' ||
  state.cancelledBy !== null ||
  state.proofSeconds > 0 ||
  awaitsGrade(state);
