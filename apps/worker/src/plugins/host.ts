import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { explainProblems, messageOf } from '@warrant/protocol';
import { z } from 'zod';
import type { Plugin, Result } from './api.ts';
import type { FromHost, Manifest, Request, ToHost } from './messages.ts';

const Name = z.string().regex(/^[A-Za-z][\w-]{0,63}$/, 'must be letters, digits, dashes and underscores');
const Callback = z.custom((value) => typeof value === 'function', 'must be a function');
const NO_PARAMETERS = { type: 'object', properties: {} };

const Shape = z.strictObject(
  {
    name: Name,
    tools: z
      .array(
        z.strictObject({
          name: Name.refine((name) => !name.startsWith('mcp__'), 'must not start with mcp__'),
          description: z.string().min(1),
          parameters: z.looseObject({ type: z.literal('object') }).optional(),
          ask: z.boolean().optional(),
          run: Callback,
        }),
      )
      .optional(),
    wrap: z.record(z.string(), Callback).optional(),
    onEvent: Callback.optional(),
    compact: Callback.optional(),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'it must be an object with a name' : undefined) },
);

const Args = z.record(z.string(), z.unknown());

const send = (message: FromHost, then?: () => void): void => void process.send?.(message, () => then?.());
const whyOf = (error: unknown): string => messageOf(error).slice(0, 2000);

function giveUp(error: unknown): void {
  console.error(error);
  send({ type: 'broken', why: whyOf(error) }, () => process.exit(1));
}

async function importPlugin(path: string): Promise<Plugin> {
  if (!existsSync(path)) throw new Error('there is no such file');
  const module: { default: Plugin } = await import(pathToFileURL(path).href);
  const shape = Shape.safeParse(module.default);
  if (!shape.success) throw new Error(`its default export is wrong: ${explainProblems(shape.error)}`);
  return module.default;
}

const manifestOf = (plugin: Plugin): Manifest => ({
  name: plugin.name,
  tools: (plugin.tools ?? []).map(({ name, description, parameters = NO_PARAMETERS, ask = false }) => ({
    plugin: plugin.name,
    name,
    description,
    parameters,
    ask,
  })),
  wraps: Object.keys(plugin.wrap ?? {}),
  listens: plugin.onEvent !== undefined,
  compacts: plugin.compact !== undefined,
});

async function perform(plugin: Plugin, request: Request, next: () => Promise<Result>): Promise<unknown> {
  const { origin } = request;
  switch (request.op) {
    case 'run': {
      const tool = plugin.tools?.find(({ name }) => name === request.tool);
      if (!tool) throw new Error(`it no longer has the tool ${request.tool}`);
      const args = z.fromJSONSchema(tool.parameters ?? {}).safeParse(request.args);
      if (args.success) return tool.run(Args.parse(args.data), origin);
      const text = `${tool.name} was not run, because its arguments are wrong. ${explainProblems(args.error)}.`;
      return { ok: false, text };
    }
    case 'wrap': {
      const wrapper = plugin.wrap?.[request.tool];
      return wrapper ? wrapper(Args.parse(request.args), next, origin) : next();
    }
    case 'events':
      await Promise.all(request.events.map(async (event) => plugin.onEvent?.(event, origin)));
      return null;
    case 'compact':
      return plugin.compact?.(request.dropped, origin);
  }
}

/** Serves the worker that started this process, for as long as that lives. */
export async function host(path: string): Promise<void> {
  process.on('uncaughtException', giveUp).on('disconnect', () => process.exit(0));
  // A worker that is told to stop still finishes its steps, and needs its plugins for them.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
  const plugin = await importPlugin(path).catch(giveUp);
  if (!plugin) return;

  const waiting = new Map<number, (result: Result) => void>();
  process.on('message', (message: ToHost) => {
    const { id } = message;
    if (message.op === 'inner') return waiting.get(id)?.(message.result);
    let inner: Promise<Result> | undefined;
    const next = (): Promise<Result> =>
      (inner ??= new Promise((resolve) => {
        waiting.set(id, resolve);
        send({ type: 'next', id });
      }));
    perform(plugin, message, next)
      .then((value) => send({ type: 'done', id, value }))
      .catch((error: unknown) => send({ type: 'threw', id, why: whyOf(error) }))
      .finally(() => waiting.delete(id));
  });
  send({ type: 'loaded', manifest: manifestOf(plugin) });
}
