import { setImmediate as nextTurn } from 'node:timers/promises';
import type { EventBody } from '@warrant/protocol';
import { buildRequest } from '../context/request.ts';
import { foldersDue, loadNestedRules } from '../context/rules/nested.ts';
import { charactersOfRequest } from '../context/size.ts';
import { droppedInputWarning } from '../models/dropped-input.ts';
import { ModelError, type ModelRequest } from '../models/model.ts';
import { toolsFor } from '../tools/registry.ts';
import { startBaseline } from '../verifier/plan.ts';
import { filesOf } from '../workspace/files.ts';
import { compact } from './compact.ts';
import { consult } from './consult.ts';
import { budgetWarning } from './next-action.ts';
import { ending } from './outer-loop.ts';
import type { Session } from './session.ts';

/** A month's budget is large, so its last part is still much for one task. */
const ALLOWANCE_WARN_AT = 0.98;
/** A server that drops input does so early on. */
const STEPS_CHECKED = 20;

/** One step's model call, with the rules that have come due and within the model's window. */
export async function askModel(session: Session, signal: AbortSignal): Promise<void> {
  const { ports } = session;
  const { log } = ports;
  const allowance = await ports.terms.allowance();
  if (allowance && allowance.share >= 1) {
    const reason = `${allowance.whose} monthly budget of ${allowance.limit} is used up. The work so far is kept: once a maintainer has raised it, extend this task's budget to go on.`;
    return log.append([ending('failed', 'budget', reason)]);
  }
  if (allowance && allowance.share >= ALLOWANCE_WARN_AT && !log.state.spent.warned)
    await log.append([budgetWarning(allowance.left)]);
  const { limits } = await ports.model(log.state.model);
  const folders = foldersDue(log.state);
  if (folders.length > 0) {
    const { project, trees } = session.grounds;
    await log.append([await loadNestedRules(log.state, await filesOf(trees, project.tree), folders, limits.window)]);
  }
  const request = buildRequest(log.state);
  // After a compaction the loop comes round again, and reads the inbox first.
  if (await compact(session, { request, limits, cause: 'window' }, signal)) return;
  try {
    await send(session, request, limits.window, signal);
  } catch (error) {
    const overflowed = error instanceof ModelError && error.fault === 'overflow';
    if (!overflowed || !(await compact(session, { request, limits, cause: 'overflow' }, signal))) throw error;
  }
}

async function send(session: Session, request: ModelRequest, window: number, signal: AbortSignal): Promise<void> {
  const { ports } = session;
  const { log } = ports;
  const step = log.state.steps + 1;
  const id = String(step);
  const asked = consult(session, request, {
    step,
    signal,
    onText: (text) => ports.emit({ source: 'model', id, text }),
    onReset: () => ports.emit({ source: 'model', id, text: '', reset: true }),
  });
  warmUp(session);
  const { tools, turns } = request;
  const sent = { turns: turns.length - 1, characters: charactersOfRequest(request), window };
  const offered = JSON.stringify(tools);
  const reply = await asked;
  const warning = step <= STEPS_CHECKED && log.state.warnings.length === 0 && droppedInputWarning(request, reply.usage);
  const events: EventBody[] = [
    ...(offered === session.offered ? [] : [{ type: 'tools.offered' as const, tools }]),
    { type: 'model.replied', step, reply, sent },
    ...(warning ? [{ type: 'warning.raised' as const, text: warning }] : []),
  ];
  // A call that writes logs its start before it does anything, so the two can share one commit.
  const first = toolsFor(log.state.submission, log.state.project).find(({ name }) => name === reply.calls[0]?.name);
  await (log.stage && first?.effect === 'writes' ? log.stage(events) : log.append(events));
  session.offered = offered;
}

/** The sandbox opens, and then the baseline runs, while the model is still reading. The request leaves first. */
function warmUp(session: Session): void {
  if (session.warmed) return;
  session.warmed = true;
  const { project, runs } = session.grounds;
  const { contract } = session.ports.log.state;
  // Whoever needs the sandbox or the baseline later meets the same fault, and reports it.
  nextTurn()
    .then(() => session.workspace.warm())
    .then(() => startBaseline(project, contract, runs))
    .catch(() => {});
}
