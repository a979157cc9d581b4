import { isOutage, type Lease, LeaseLost } from '@warrant/db';
import { ForgeError } from '@warrant/forge';
import { RemoteAway, RepositoryError, TreeError } from '@warrant/git';
import { masked, type Ports } from '@warrant/harness';
import {
  awaitsNews,
  currentPush,
  messageOf,
  NO_DELIVERY,
  objectionToPublishing,
  publishingOf,
  type TaskState,
  type Wish,
} from '@warrant/protocol';
import type { Services } from '../services.ts';
import { announce } from './announce.ts';
import { type Errand, Undeliverable } from './errand.ts';
import { follow } from './follow.ts';
import { recordMerge } from './merge.ts';
import { openErrand } from './open-errand.ts';
import { push } from './push.ts';

const SOONEST_LOOK_MS = 15_000;
const LATEST_LOOK_MS = 15 * 60_000;
/** With pauses that double from two seconds, about an hour. */
const MOST_TRIES = 12;

async function publish(errand: Errand, wish: Wish): Promise<void> {
  const { hosting, ports, policy } = errand;
  const { state } = ports.log;
  const publishing = publishingOf(policy);
  const objection = objectionToPublishing(state, wish);
  if (objection) throw new Undeliverable(objection);
  if (publishing === 'never') throw new Undeliverable('The rules for this repository say never to publish.');
  if (publishing === 'ask' && !wish.by && !currentPush(state))
    throw new Undeliverable('Publishing is no longer automatic here, so a person has to ask for it.');

  const { pull: known } = state.delivery;
  const pull = known && hosting && (await hosting.forge.pullRequest(hosting.repo, known.number));
  if (pull?.state === 'merged') return recordMerge(errand, pull);
  if (pull?.state === 'closed') throw new Undeliverable(`Pull request #${pull.number} is closed. Reopen it first.`);
  if (await errand.withOutbox((outbox) => push(errand, outbox, wish))) await announce(errand, wish);
}

/** The longer nothing has happened, the less often the forge is asked. A webhook brings the next look forward. */
function pauseAfter({ delivery, updatedAt }: TaskState): number {
  if (delivery.wish) return Math.min(1000 * 2 ** (delivery.problem?.tries ?? 0), LATEST_LOOK_MS);
  return Math.min(Math.max((Date.now() - Date.parse(updatedAt)) / 10, SOONEST_LOOK_MS), LATEST_LOOK_MS);
}

const subjectsOf = ({ delivery: { pushes, pull } }: TaskState): string[] =>
  [pushes.at(-1)?.commit, pull && `#${pull.number}`].filter((subject) => typeof subject === 'string');

/** A fault of delivery never changes the task's outcome. */
async function noteFault({ logger }: Services, { log, site }: Ports, error: unknown): Promise<void> {
  const passing = error instanceof RemoteAway || (error instanceof ForgeError && error.passing);
  const isExplained = [Undeliverable, ForgeError, RepositoryError, TreeError].some((kind) => error instanceof kind);
  // A forge that refuses a connection says so in the same words as the database.
  if (!isExplained && (error instanceof LeaseLost || isOutage(error))) throw error;
  const message = messageOf(error);
  const { wish, problem } = log.state.delivery;
  if (!isExplained) logger.error({ task: site.task, err: error }, 'Delivery met a fault');
  if (passing && !wish) return logger.warn({ task: site.task }, `Could not read the pull request: ${message}`);
  const reason = isExplained ? message : `Warrant itself failed: ${message} The worker's log has details.`;
  await log.append([{ type: 'delivery.failed', reason, passing: passing && (problem?.tries ?? 0) < MOST_TRIES }]);
}

/** Sends out what an ended task's log calls for, reads the news, and says when to look again. */
export async function deliver(services: Services, lease: Lease, bare: Ports): Promise<void> {
  const ports = masked(bare);
  const { log, signal } = ports;
  const { looks } = services.db;
  const isAtRest = (): boolean => log.state.status === 'ended' && !signal.aborted;
  if (log.state.delivery === NO_DELIVERY || !isAtRest()) return;
  let notBefore = 0;
  try {
    if (awaitsNews(log.state)) {
      // Before anything is logged, so that a worker that dies leaves a later look behind.
      await looks.begin(lease, subjectsOf(log.state));
      const errand = await openErrand(services, lease, ports);
      const { wish } = log.state.delivery;
      if (wish) await publish(errand, wish);
      if (isAtRest() && log.state.delivery.following && !log.state.delivery.wish) {
        if (!errand.hosting) throw new Undeliverable('No forge connection covers this repository any more.');
        await looks.begin(lease, subjectsOf(log.state));
        await follow(errand, errand.hosting);
      }
    }
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof ForgeError && error.retryAt) notBefore = error.retryAt.getTime() - Date.now();
    await noteFault(services, ports, error);
  }
  await looks.end(lease, awaitsNews(log.state) ? Math.max(pauseAfter(log.state), notBefore) : null);
}
