import { randomUUID } from 'node:crypto';
import {
  commitsOf,
  describeProgress,
  type EventBody,
  type Evidence,
  listed,
  nameFeature,
  openFeatures,
  pressureOn,
  type Roadmap,
  type TaskState,
  type TrackedFeature,
} from '@warrant/protocol';
import { appendingBy } from '../loop/appending.ts';
import type { Ports } from '../loop/ports.ts';

type Ended = Extract<EventBody, { type: 'task.ended' }>;

/** The feature has failed, and a person says what follows. */
export function failure(roadmap: Roadmap, feature: TrackedFeature, reason: string): EventBody[] {
  const { number, title } = feature;
  const { start } = roadmap;
  if (!start) throw new Error('No list of features has been approved.');
  const features = openFeatures(roadmap).map((open) => ({
    title: open.title,
    description: open.description,
    check: open.check,
    files: open.files,
  }));
  const id = randomUUID();
  const intent = `${nameFeature(feature)}, is not done. Try again with advice, skip it, or stop? ${reason}`;
  const subject = { type: 'feature' as const, number, title, failure: reason, list: { start, features } };
  return [
    { type: 'feature.failed', number, title, reason },
    { type: 'approval.requested', approval: { id, binding: id, call: null, intent, subject } },
  ];
}

/** Why the feature failed, if this ending is the feature's own. A fault, a cancel or the last dollar is the task's. */
function reasonToAsk({ cause, reason }: Ended, { budget, spent }: TaskState): string | null {
  if (cause === 'gave_up') return `The agent gave up: ${reason}`;
  if (cause === 'verdict' || cause === 'stuck') return reason;
  const outOfMoney = (pressureOn({ usd: budget.usd }, spent)?.share ?? 0) >= 1;
  // Trying again brings a whole budget, so the advice to extend this one is left out.
  return cause === 'budget' && !outOfMoney ? reason.replace(/(?<=\.) .*/s, '') : null;
}

/** Any test can prove an ordinary task. A feature is proven by its approved check, run without the agent's tests. */
const provenByItsCheck = ({ runs }: Evidence, { check }: TrackedFeature): boolean =>
  runs.some(({ stage, command, exitCode }) => stage === 'pinned' && command === check && exitCode === 0);

async function commit(ports: Ports, roadmap: Roadmap, feature: TrackedFeature, evidence: Evidence): Promise<EventBody> {
  const { project } = ports.log.state;
  if (!project) throw new Error('The project has not been read yet.');
  const { number, title, check } = feature;
  const { tree, claim, reason } = evidence;
  // Indented, so that `git am` takes no line of theirs for the start of the patch.
  const body = `${claim.summary}\n\nCheck: ${check}`.replace(/^(?=---|diff -|Index: |From )/gm, ' ');
  const draft = { tree, message: `${title}\n\n${body}`, at: new Date().toISOString() };
  const { head } = await ports.repository.trees(project).history([...commitsOf(roadmap), draft]);
  return { type: 'feature.done', number, title, reason, commit: { id: head, ...draft } };
}

async function endFeature(ports: Ports, roadmap: Roadmap, events: EventBody[]): Promise<EventBody[]> {
  const feature = roadmap.features.find(({ status }) => status === 'active');
  if (!feature) return events;
  // The same failure twice is put to a person anyway, and here they may also skip the feature.
  const asked = events.find((event) => event.type === 'approval.requested');
  if (asked?.approval.subject.type === 'retry') {
    const kept = events.filter((event) => event !== asked && event.type !== 'attempt.ended');
    return [...kept, ...failure(roadmap, feature, asked.approval.subject.failure)];
  }
  const ended = events.find((event) => event.type === 'task.ended');
  const reason = ended && reasonToAsk(ended, ports.log.state);
  if (!reason) return events;
  const kept = events.filter((event) => event !== ended);
  const evidence = events.find((event) => event.type === 'verification.finished')?.evidence;
  if (evidence?.verdict !== 'verified') return [...kept, ...failure(roadmap, feature, reason)];
  if (provenByItsCheck(evidence, feature)) return [...kept, await commit(ports, roadmap, feature, evidence)];
  const unproven = `\`${feature.check}\` passes only with tests that the agent wrote, which nobody approved.`;
  return [...kept, ...failure(roadmap, feature, unproven)];
}

/** A goal with a part left out is not verified, however sound the rest. */
function endWhole(roadmap: Roadmap, ended: Ended): Ended {
  const skipped = roadmap.features.filter(({ status }) => status === 'skipped').map(({ title }) => `“${title}”`);
  const progress = describeProgress(roadmap);
  if (ended.outcome !== 'verified') return { ...ended, reason: `${progress} Judged as a whole: ${ended.reason}` };
  const sound = 'Each check failed before its feature was built, and all of them pass on the result.';
  return skipped.length === 0
    ? { ...ended, reason: `${progress} ${sound}` }
    : { ...ended, outcome: 'unverified', reason: `${progress} What was built is proven, but not ${listed(skipped)}.` };
}

/**
 * The same ports, where what would end an ordinary task ends only the feature's session. So the loop, the verifier
 * and the tools need not know of features, and a verdict is logged together with its commit.
 */
export function inSessions(ports: Ports): Ports {
  const { log } = ports;
  if (!log.state.roadmap) return ports;
  const rewrite = (events: EventBody[]): EventBody[] | Promise<EventBody[]> => {
    const { roadmap } = log.state;
    if (roadmap?.stage.type === 'building') return endFeature(ports, roadmap, events);
    if (roadmap?.stage.type !== 'closing') return events;
    return events.map((each) =>
      each.type === 'task.ended' && each.cause === 'verdict' ? endWhole(roadmap, each) : each,
    );
  };
  return { ...ports, log: appendingBy(log, async (events, pack) => log.append(await rewrite(events), pack)) };
}
