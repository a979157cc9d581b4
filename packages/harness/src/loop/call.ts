import { masker } from '@warrant/policy';
import {
  type Approval,
  type EventBody,
  explainProblems,
  type OpenCall,
  type ToolCall,
  type ToolResult,
} from '@warrant/protocol';
import { FileError, type Sandbox, SandboxLost } from '@warrant/sandbox/interface';
import { abortable } from '../abortable.ts';
import { hasHooks, hooksAfter, hooksAtFinish, hooksBefore } from '../extensions/hooks/around.ts';
import { runWrapped } from '../extensions/plugin-tools.ts';
import { finishTool } from '../tools/finish.ts';
import { toolsFor } from '../tools/registry.ts';
import { type Tool, type ToolContext, ToolError, type ToolOutcome } from '../tools/tool.ts';
import { withFaults } from '../trial/faults.ts';
import { logPolicy } from './begin.ts';
import { explore } from './explore.ts';
import { gate } from './gate.ts';
import type { Session } from './session.ts';

interface Answer {
  events: EventBody[];
  pack?: Uint8Array | null;
}

/** A call that names a tool, with arguments that the tool takes. */
interface Valid extends OpenCall {
  tool: Tool;
  args: unknown;
}

const RESTORED = 'The files are as they were before this call.';

const failure = (text: string): ToolOutcome => ({ result: { ok: false, text } });

const eventsOf = (call: ToolCall, { events = [], result }: ToolOutcome): EventBody[] =>
  result ? [{ type: 'tool.finished', call: call.id, result }, ...events] : events;

/** The call, or what to tell the model instead. */
function validate(open: OpenCall, tools: Tool[]): Valid | string {
  const { call } = open;
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return `There is no tool named "${call.name}". The tools are ${tools.map(({ name }) => name).join(', ')}.`;
  if (call.defect) return call.defect;
  const args = tool.args.safeParse(JSON.parse(call.arguments));
  if (args.success) return { ...open, tool, args: args.data };
  return `${tool.name} was not run, because its arguments are wrong. ${explainProblems(args.error)}.`;
}

/** Answers the first open call, or all the reads at the front together. One that has hooks goes alone. */
export async function runCalls(session: Session, calls: OpenCall[], signal: AbortSignal): Promise<void> {
  const { log } = session.ports;
  await logPolicy(session.ports);
  const tools = withFaults(session, toolsFor(log.state.submission, log.state.project));
  const hooked = (open: OpenCall): Valid | null => {
    const valid = log.state.project?.extensions?.hooks.length ? validate(open, tools) : '';
    return typeof valid !== 'string' && hasHooks(session, valid) ? valid : null;
  };
  const first = calls[0] && hooked(calls[0]);
  if (first) return answerBetweenHooks(session, first, signal);
  const isRead = (open: OpenCall): boolean =>
    tools.some(({ name, effect }) => name === open.call.name && effect === 'reads') && !hooked(open);
  const firstOther = calls.findIndex((open) => !isRead(open));
  const batch = firstOther < 0 ? calls : calls.slice(0, Math.max(1, firstOther));
  const answers = await Promise.all(batch.map((open) => answer(session, open, tools, signal)));
  await log.append(
    answers.flatMap(({ events }) => events),
    answers[0]?.pack,
  );
}

/** The tool's result is logged before the hooks after it start, so that a crash in one of them cannot lose it. */
async function answerBetweenHooks(session: Session, open: Valid, signal: AbortSignal): Promise<void> {
  const { log } = session.ports;
  const { call, returned, started, tool } = open;
  if (returned) return log.append(eventsOf(call, { result: await hooksAfter(session, open, returned, signal) }));
  const doubts = started ? [] : await hooksBefore(session, open, signal);
  if (typeof doubts === 'string') return log.append(eventsOf(call, failure(doubts)));
  const { events, pack } = await answer(session, open, [tool], signal, doubts);
  await log.append(
    events.map((event) => (event.type === 'tool.finished' ? { ...event, type: 'tool.returned' } : event)),
    pack,
  );
}

async function answer(
  session: Session,
  open: OpenCall,
  tools: Tool[],
  signal: AbortSignal,
  doubts: string[] = [],
): Promise<Answer> {
  const { call } = open;
  const valid = validate(open, tools);
  if (typeof valid === 'string') return { events: eventsOf(call, failure(valid)) };
  // A call that has started was let through then, and is only looked up now.
  const passage = open.started ? null : await gate(session.ports, call, valid.tool, valid.args, doubts);
  if (passage?.type === 'ask') return { events: [{ type: 'approval.requested', approval: passage.request }] };
  if (passage?.type === 'stop') return { events: eventsOf(call, failure(passage.text)) };

  const { tool, args } = valid;
  const context = contextOf(session, call, passage?.approval ?? null, signal);
  if (tool.concludes && context.state.unheard && !context.approval) {
    return {
      events: eventsOf(
        call,
        failure(`Not run: a person sent a message. Read it, then call ${tool.name} again if it still applies.`),
      ),
    };
  }
  const objection = tool === finishTool && !context.approval && (await hooksAtFinish(session, valid, signal));
  if (objection) return { events: eventsOf(call, failure(objection)) };
  if (tool.effect === 'none') {
    // A background process may have written since the last command.
    const saved = tool.concludes ? await session.workspace.rescue(null) : null;
    return {
      events: [...(saved?.events ?? []), ...eventsOf(call, await run(tool, args, context))],
      pack: saved?.pack,
    };
  }
  return inSandbox(session, valid, context, tool.retry === 'safe');
}

async function inSandbox(session: Session, valid: Valid, context: ToolContext, mayRetry: boolean): Promise<Answer> {
  const { call, tool, args } = valid;
  const sandbox = await abortable(session.workspace.sandbox(), context.signal);
  try {
    if (tool.effect === 'writes') return await write(session, valid, sandbox, context);
    return { events: eventsOf(call, await run(tool, args, context)) };
  } catch (error) {
    if (!(error instanceof SandboxLost)) throw error;
    await session.workspace.lose(sandbox);
    if (mayRetry) return inSandbox(session, { ...valid, started: true }, context, false);
    return {
      events: eventsOf(call, failure(`The sandbox died during this call, so its outcome is unknown. ${RESTORED}`)),
    };
  }
}

/** A subagent cannot wait for a person, so what a rule asks about is refused. */
async function answerSubagent(
  session: Session,
  call: ToolCall,
  tools: Tool[],
  signal: AbortSignal,
): Promise<ToolResult> {
  const { events } = await answer(session, { call, started: false }, tools, signal);
  const finished = events.find((event) => event.type === 'tool.finished');
  return finished?.result ?? { ok: false, text: 'Not run: it needs the approval of a person. Say so in your report.' };
}

function contextOf(session: Session, call: ToolCall, approval: Approval | null, signal: AbortSignal): ToolContext {
  const { ports, workspace, network } = session;
  return {
    call: call.id,
    state: ports.log.state,
    approval,
    sandbox: () => workspace.sandbox(),
    equip: (command) => session.grounds.environments.equip({ ...command, env: { ...network.env, ...command.env } }),
    mask: (text) => masker(ports.site.secrets).text(text),
    keep: async (bytes, mediaType) => ({ digest: await ports.artifacts.putFile(bytes), mediaType }),
    history: ports.history,
    extensions: session.extensions,
    remember: async (text) => (await ports.knowledge?.propose(text)) ?? false,
    delegate: (question) =>
      explore(session, {
        call: call.id,
        question,
        signal,
        answer: (asked, tools) => answerSubagent(session, asked, tools, signal),
      }),
    signal,
    onOutput: (text) => ports.emit({ source: 'tool', id: call.id, text }),
  };
}

/** Intent before effect, and outcome after, together with the tree that the effect left. */
async function write(
  session: Session,
  { call, started, tool, args }: Valid,
  sandbox: Sandbox,
  context: ToolContext,
): Promise<Answer> {
  const { ports, workspace, network } = session;
  await network.admit(tool.conduct?.(args).acts ?? []);
  if (!started) await ports.log.append([{ type: 'tool.started', call: call.id }]);
  const outcome = await explained(async () => {
    // A new sandbox has the files as they were before the call.
    if (!started || (!sandbox.adopted && tool.retry === 'safe')) return run(tool, args, context);
    const unknown = 'Warrant was interrupted during this call, and it was not run again.';
    if (!sandbox.adopted) return failure(`${unknown} Its sandbox is gone, so how far it got is unknown. ${RESTORED}`);
    return (
      (await tool.recover?.(args, context)) ??
      failure(`${unknown} Whether it took effect is unknown: look before you repeat it.`)
    );
  });
  const [traffic, saved] = await Promise.all([network.dismiss(), workspace.save()]);
  const tree = saved.events.find((event) => event.type === 'tree.saved')?.tree;
  const result = outcome.result && {
    ...outcome.result,
    text: [outcome.result.text + (tree ? `\n[Saved as tree ${tree.slice(0, 12)}]` : ''), traffic.advice, saved.problem]
      .filter(Boolean)
      .join('\n\n'),
    ...(tree && { tree }),
  };
  return { events: [...saved.events, ...traffic.events, ...eventsOf(call, { ...outcome, result })], pack: saved.pack };
}

const run = (tool: Tool, args: unknown, context: ToolContext): Promise<ToolOutcome> =>
  runWrapped(tool, args, context, () => explained(() => tool.run(args, context)));

/** What the model can mend becomes the call's result. */
async function explained(work: () => Promise<ToolOutcome> | ToolOutcome): Promise<ToolOutcome> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ToolError || error instanceof FileError) return failure(error.message);
    throw error;
  }
}
