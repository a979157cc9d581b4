import { charactersIn, compacted, type Compaction } from '@warrant/protocol';
import { briefOf } from '../context/compaction/brief.ts';
import { planCompaction } from '../context/compaction/plan.ts';
import { type Dropped, summaryRequest } from '../context/compaction/summary.ts';
import { charactersOfRequest, densityOf, roomBeyond } from '../context/size.ts';
import { type Model, ModelError, type ModelRequest } from '../models/model.ts';
import { consult } from './consult.ts';
import type { Session } from './session.ts';

/** Shares of the room for turns. */
const BRIEF = 0.25;
const SUMMARY = 0.1;
const LONGEST_SUMMARY = 8000;
const MOST_OVERFLOWS = 3;

type Summary = Pick<Compaction, 'cost'> & { summary: string | null };

/** Nothing essential depends on a summary, so the task goes on without one that cannot be had. */
async function summarise(session: Session, dropped: Dropped, room: number, signal: AbortSignal): Promise<Summary> {
  const { log, compactor } = session.ports;
  const bounded = (text: string | null): string | null =>
    text?.trim().slice(0, dropped.mostCharacters) || dropped.earlierSummary;
  if (compactor) return { summary: bounded(await compactor(dropped, signal)), cost: null };
  if (log.state.submission.profile.compaction !== 'summarise') return { summary: null, cost: null };
  try {
    const { text, usage, usd } = await consult(session, summaryRequest(dropped, room), { step: 0, signal });
    return { summary: bounded(text), cost: { usage, usd } };
  } catch (error) {
    if (!(error instanceof ModelError) || error.fault === 'transient') throw error;
    return { summary: dropped.earlierSummary, cost: null };
  }
}

/**
 * Compacts the conversation if `request` does not fit the window, or after the provider has said that it does not.
 * Returns whether it did.
 */
export async function compact(
  session: Session,
  { request, limits, cause }: { request: ModelRequest; limits: Model['limits']; cause: Compaction['cause'] },
  signal: AbortSignal,
): Promise<boolean> {
  const { log, compactor } = session.ports;
  const { state } = log;
  const { turns, context, contract } = state;
  // A task from before there was compaction has no such switch, and no tool to recall with.
  const strategy = state.submission.profile.compaction ?? 'off';
  const size = charactersIn(turns);
  const fixed = charactersOfRequest({ ...request, turns: request.turns.slice(0, 1) });
  const room = Math.min(roomBeyond(fixed, state, limits), cause === 'overflow' ? size : Infinity);
  if (strategy === 'off' || (cause === 'window' ? size <= room : context.overflows >= MOST_OVERFLOWS)) return false;

  const { project, trees } = session.grounds;
  const changes = await trees.changes(project.tree, state.tree ?? project.tree);
  const changed = changes.map(({ path, status }) => `${path} (${status})`);
  const brief = briefOf(state, changed, room * BRIEF);
  const mostCharacters = Math.min(LONGEST_SUMMARY, Math.floor(room * SUMMARY));
  const reset = strategy === 'reset' || compactor !== undefined;
  const { dropped, cuts } = planCompaction(turns, room, brief.length + mostCharacters, reset);
  const shape = (summary: string | null): Pick<Compaction, 'replaced' | 'cuts'> => ({
    replaced: dropped > 0 ? { turns: dropped, brief, summary } : null,
    cuts,
  });
  const sizeAfter = (summary: string | null): number => charactersIn(compacted(turns, shape(summary)));
  if (sizeAfter(context.summary) >= size * 0.9) return false;

  const gone = { goal: contract.goal, turns: turns.slice(0, dropped), earlierSummary: context.summary, mostCharacters };
  const { summary, cost } = dropped > 0 ? await summarise(session, gone, room, signal) : { summary: null, cost: null };
  const tokens = (characters: number): number => Math.round((fixed + characters) * densityOf(state));
  const compaction = { cause, ...shape(summary), before: tokens(size), after: tokens(sizeAfter(summary)), cost };
  await log.append([{ type: 'context.compacted', compaction }]);
  return true;
}
