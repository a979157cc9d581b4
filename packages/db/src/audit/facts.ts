import type { Person, TaskEvent } from '@warrant/protocol';
import { aboutApproval, type Open } from './wording.ts';

/** How often one model asked for a verdict and got one, and how often that was a refusal. */
export interface Claims {
  claims: number;
  refusals: number;
}

/** What the index keeps of a log, so that it can go on from where it stopped without reading the start again. */
export interface Facts extends Partial<Open> {
  submitter: Person | null;
  model: string | null;
  step: number | null;
  createdAt: string;
  /** The line that stands for each started call until its result comes. */
  started: Record<string, number>;
  /** A `finish` waits for its verdict. */
  claimed: boolean;
  waitingSince: string | null;
  tree: string | null;
  baseTree: string | null;
  figures: {
    verdictMs: number | null;
    waitedMs: number;
    /** Of the calls whose provider said how much came from its cache. */
    inputTokens: number;
    cachedTokens: number;
    /** Some reply had no price. */
    unpriced?: true;
    models: Record<string, Claims>;
    /** How often each rule asked a person. */
    rules: Record<string, number>;
  };
}

export const noFacts = (): Facts => ({
  submitter: null,
  model: null,
  step: null,
  createdAt: '',
  started: {},
  claimed: false,
  waitingSince: null,
  tree: null,
  baseTree: null,
  figures: { verdictMs: null, waitedMs: 0, inputTokens: 0, cachedTokens: 0, models: {}, rules: {} },
});

const ASKERS: Record<string, string> = {
  exceptions: 'The verifier asks about a changed test or a risky path.',
  retry: 'Two attempts failed in the same way.',
  plan: 'Plan mode asks for the plan to be approved.',
  features: "A project's list of features needs approval.",
  feature: "A project's feature was not finished.",
  question: 'The agent has a question.',
};

const own = <Value>(record: Record<string, Value>, key: string): Value | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;

function countClaims(facts: Facts, claims: number, refusals: number): void {
  if (facts.model === null) return;
  const earlier = own(facts.figures.models, facts.model) ?? { claims: 0, refusals: 0 };
  facts.figures.models[facts.model] = { claims: earlier.claims + claims, refusals: earlier.refusals + refusals };
}

const endsWait = (event: TaskEvent): boolean =>
  event.type === 'task.started' ||
  event.type === 'task.ended' ||
  (event.type === 'input.received' && event.input.type === 'decision');

/** Takes one more event into account. */
export function learn(facts: Facts, event: TaskEvent): void {
  const { figures } = facts;
  const since = (at: string): number => Date.parse(event.at) - Date.parse(at);
  if (facts.waitingSince && endsWait(event)) {
    figures.waitedMs += since(facts.waitingSince);
    facts.waitingSince = null;
  }
  switch (event.type) {
    case 'task.created':
      facts.submitter = event.by;
      facts.createdAt = event.at;
      break;
    case 'project.read':
      facts.baseTree = event.project.tree;
      break;
    case 'delivery.rebased':
      facts.baseTree = event.project.tree;
      facts.tree = event.tree;
      break;
    case 'tree.saved':
      facts.tree = event.tree;
      break;
    case 'task.restored':
      facts.tree = event.moment.tree;
      facts.baseTree ??= event.moment.project.tree;
      break;
    case 'attempt.started':
      facts.model = event.model.name;
      countClaims(facts, 0, 0);
      break;
    case 'model.replied': {
      const { model, usage, calls, usd } = event.reply;
      Object.assign(facts, { model: model.name, step: event.step, started: {} });
      facts.calls = calls;
      countClaims(facts, 0, 0);
      if (usd === undefined) figures.unpriced = true;
      if (typeof usage?.cached !== 'number') break;
      figures.inputTokens += usage.input;
      figures.cachedTokens += usage.cached;
      break;
    }
    case 'tool.started':
      facts.started[event.call] = event.seq;
      break;
    case 'finish.requested':
      facts.claimed = true;
      break;
    case 'verification.finished':
      if (facts.claimed) countClaims(facts, 1, Number(event.evidence.verdict === 'rejected'));
      facts.claimed = false;
      break;
    case 'approval.requested': {
      const { id, intent, subject } = event.approval;
      facts.approval = { id, intent, about: aboutApproval(event.approval) };
      facts.waitingSince = event.at;
      for (const rule of new Set('rules' in subject ? subject.rules : [ASKERS[subject.type] ?? subject.type])) {
        figures.rules[rule] = (own(figures.rules, rule) ?? 0) + 1;
      }
      break;
    }
    case 'task.ended':
      if (event.cause === 'verdict') figures.verdictMs ??= since(facts.createdAt);
      facts.calls = [];
      break;
    default:
  }
}
