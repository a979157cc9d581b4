import { backingOf, currentPush, isReady } from './delivery-rules.ts';
import type { Backing, CiReading, DeliveryStageId, Merge, PublishBody } from './delivery.ts';
import type { Evidence } from './evidence.ts';
import type { DeliveryEvent } from './fold-delivery.ts';
import { originOf } from './settings.ts';
import type { TaskState } from './state.ts';
import { listed, plural } from './text.ts';

export const shortCommit = (commit: string): string => commit.slice(0, 7);

export const BACKINGS: Record<Backing, string> = {
  verified: 'Verified',
  accepted: 'Accepted without proof',
  awaiting_ci: 'Waiting for CI',
  unverified: 'Not verified',
};

const METHODS: Record<NonNullable<Merge['method']>, string> = {
  merge: 'Merged',
  squash: 'Squashed and merged',
  rebase: 'Rebased and merged',
  fast_forward: 'Merged by fast-forward',
};

/** Completes a sentence that starts with a person's name. */
export const describeWish = ({ draft, rebase }: PublishBody): string =>
  `asked to ${rebase ? 'rebase and ' : ''}publish the work${draft ? ' as a draft' : ''}`;

export function describeCi({ commit, state, jobs }: CiReading): string {
  const named = (...states: string[]): string =>
    listed(jobs.filter((job) => states.includes(job.state)).map(({ name }) => name));
  const on = shortCommit(commit);
  switch (state) {
    case 'none':
      return `No CI has reported on ${on}.`;
    case 'pending':
      return `CI is running on ${on}: ${named('pending')}.`;
    case 'passed':
      return `CI passed on ${on}: ${named('passed')}.`;
    case 'failed':
      return `CI failed on ${on}: ${named('failed', 'cancelled')}.`;
  }
}

export const describeMerge = ({ method, commit, mergedBy }: Merge): string =>
  `${METHODS[method ?? 'merge']} as ${shortCommit(commit)}${mergedBy ? ` by ${mergedBy}` : ''}.`;

/** How what was merged differs from what was published. */
export function describeDifference({ difference }: Merge): string {
  if (!difference) return 'That commit could not be read, so it was not compared with what was published.';
  const { altered, moved, shared } = difference;
  if (altered.length === 0 && moved === 0) return 'It is exactly the tree that was published.';
  const change =
    altered.length > 0
      ? `It differs from the published change in ${listed(altered.map(({ path }) => path))}, which Warrant has not verified.`
      : 'It holds the published change unaltered.';
  const overlap = shared.length > 0 ? `, among them ${listed(shared)}, which the change touches too` : '';
  return moved > 0 ? `${change} Since the base, others had changed ${plural(moved, 'file')}${overlap}.` : change;
}

export function describeDeliveryEvent(event: DeliveryEvent): string | null {
  switch (event.type) {
    case 'delivery.pushing':
      return `Pushing ${shortCommit(event.push.commit)} to ${event.push.branch}.`;
    case 'delivery.pushed':
      return `Pushed ${shortCommit(event.commit)} to ${event.branch}.`;
    case 'delivery.announced': {
      const { pull, commit, backing } = event;
      const what = `${shortCommit(commit)} (${BACKINGS[backing].replace(/^./, (initial) => initial.toLowerCase())})`;
      return pull
        ? `${pull.draft ? 'Draft pull' : 'Pull'} request #${pull.number} has ${what}: ${pull.url}`
        : `The branch has ${what}. No forge is connected for this repository, so there is no pull request.`;
    }
    case 'delivery.failed':
      return `${event.passing ? 'Delivery is delayed' : 'Delivery stopped'}: ${event.reason}`;
    case 'delivery.rebased': {
      const { cause, project, tipCommit, conflicts } = event;
      const done =
        cause === 'commits'
          ? `Took in people's commits, up to ${shortCommit(tipCommit ?? '')}`
          : `Rebased onto ${shortCommit(originOf(project))} of ${project.branch}`;
      return conflicts.length > 0 ? `${done}. The agent is to resolve conflicts in ${listed(conflicts)}.` : `${done}.`;
    }
    case 'delivery.checked':
      return describeCi(event.ci);
    case 'delivery.returned':
      return `Gave the agent ${event.cause === 'ci' ? "CI's log" : 'the review'} for a round of repair.`;
    case 'delivery.stalled':
      return event.reason;
    case 'delivery.probed':
      return `The probe ${event.probe.passed ? 'passed' : 'failed'}: ${event.probe.reason}`;
    case 'delivery.merged':
      return `${describeMerge(event.merge)} ${describeDifference(event.merge)}`;
    case 'delivery.closed':
      return 'The pull request was closed without being merged.';
    case 'delivery.settled':
      return null;
  }
}

export interface DeliveryStage {
  id: DeliveryStageId;
  label: string;
  text: string;
}

const REPAIRS = { ci: 'Repairing CI', review: 'Answering the review', conflict: 'Resolving conflicts' };

/** Where delivery stands, as the page and the CLI lead with it. */
export function deliveryStage(state: TaskState): DeliveryStage {
  const { wish, problem, merge, closed, repairing, rounds, pushes, pull, ci, following, announced } = state.delivery;
  const stage = (id: DeliveryStage['id'], label: string, text: string): DeliveryStage => ({ id, label, text });
  const last = pushes.at(-1);
  if (merge) return stage('merged', 'Merged', `${describeMerge(merge)} ${describeDifference(merge)}`);
  if (state.status !== 'ended' && repairing)
    return stage('working', REPAIRS[repairing], `Round ${rounds}. The result is verified before it goes out.`);
  if (state.status !== 'ended' && (wish || last))
    return stage('working', state.judging ? 'Verifying again' : 'Work goes on', 'Nothing goes out before the verdict.');
  if (problem?.passing) return stage('delayed', 'Delayed', `${problem.reason} Warrant tries again by itself.`);
  if (problem) return stage('stopped', 'Delivery stopped', problem.reason);
  if (wish) return stage('publishing', 'Publishing', wish.rebase ? 'Rebasing the work.' : 'Sending the work out.');
  if (closed) return stage('closed', 'Closed', 'The pull request was closed without being merged.');
  if (!last) return stage('unpublished', 'Not published', 'The work is only here.');
  if (!currentPush(state) || announced?.commit !== last.commit) {
    const which = isReady(backingOf(state)) ? 'ready to go out' : 'not verified';
    return stage('behind', 'Newer work is not published', `The task's files have changed since, and are ${which}.`);
  }
  if (!pull) return stage('pushed', 'Pushed', 'No forge is connected for this repository, so it gets only the branch.');
  if (!following) return stage('unfollowed', 'Not followed', 'CI, reviews and the merge are no longer read.');
  if (ci?.state === 'passed') return stage('ci_passed', 'CI passed', describeCi(ci));
  if (ci?.state === 'failed') return stage('ci_failed', 'CI failed', describeCi(ci));
  if (ci?.state === 'none') return stage('ci_none', 'Pull request open', describeCi(ci));
  const waiting = ci ? describeCi(ci) : `Nothing has reported on ${shortCommit(last.commit)} yet.`;
  return stage('ci_pending', 'Waiting for CI', waiting);
}

/** What was seen outside the sandbox. */
export interface RemoteEvidence {
  ci: CiReading | null;
  probe: TaskState['delivery']['probe'];
}

/** Only what was seen of the very tree that the evidence is about. */
export function remoteEvidence(state: TaskState): RemoteEvidence | null {
  const { ci, probe } = state.delivery;
  const push = currentPush(state);
  if (!push || push.tree !== state.evidence?.tree) return null;
  const settled = ci?.commit === push.commit && (ci.state === 'passed' || ci.state === 'failed') ? ci : null;
  return settled || probe ? { ci: settled, probe } : null;
}

/** CI and the probe join the fifth level. They never outweigh a run that failed here, nor a level that was required. */
export function levelsWith(evidence: Evidence, remote: RemoteEvidence | null | undefined): Evidence['levels'] {
  if (!remote?.ci && !remote?.probe) return evidence.levels;
  const { ci, probe } = remote;
  const seen = [ci && describeCi(ci), probe && `The probe ${probe.passed ? 'passed' : 'failed'}: ${probe.reason}`];
  const passed = ci?.state !== 'failed' && probe?.passed !== false;
  const counts =
    evidence.runs.some(({ purpose }) => purpose === 'smoke' || purpose === 'flow') ||
    evidence.predicates.some(({ id, status }) => id === 'criteria' && status !== 'proven');
  return evidence.levels.map((local) =>
    local.level === 'application'
      ? {
          level: local.level,
          reached: passed && (local.reached || !counts),
          reason: [...seen, counts ? local.reason : 'The application was not run here.'].filter(Boolean).join(' '),
        }
      : local,
  );
}
