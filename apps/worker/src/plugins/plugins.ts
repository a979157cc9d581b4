import { basename } from 'node:path';
import type { Config } from '@warrant/config';
import { abortable, appendingBy, type PluginAnswer, type PluginCall, type Ports } from '@warrant/harness';
import type { EventBody } from '@warrant/protocol';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { Origin } from './api.ts';
import type { Manifest } from './messages.ts';
import { PluginFault, PluginProcess } from './plugin-process.ts';

interface Loaded extends Manifest {
  process: PluginProcess;
}

type Next = () => Promise<PluginAnswer>;

const Answer = z.union([
  z.string().transform((text) => ({ ok: true, text })),
  z.object({ ok: z.boolean().default(true), text: z.string() }),
]);

function answerOf(value: unknown): PluginAnswer {
  const answer = Answer.safeParse(value);
  if (!answer.success) throw new PluginFault('it returned neither a text nor {ok, text}');
  return answer.data;
}

/** The plugins that the operator names, in that order. */
export class PluginSet {
  private constructor(
    private readonly loaded: Loaded[],
    private readonly warnings: string[],
    private readonly logger: Logger,
  ) {}

  static async load({ WARRANT_PLUGINS, WARRANT_PLUGIN_SECONDS }: Config, logger: Logger): Promise<PluginSet> {
    const loaded: Loaded[] = [];
    const warnings: string[] = [];
    for (const path of WARRANT_PLUGINS) {
      const process = new PluginProcess(path, WARRANT_PLUGIN_SECONDS * 1000, logger);
      try {
        const manifest = await process.load();
        if (loaded.some(({ name }) => name === manifest.name))
          throw new PluginFault(`another is named ${manifest.name} too`);
        loaded.push({ ...manifest, process });
      } catch (error) {
        if (!(error instanceof PluginFault)) throw error;
        process.stop();
        logger.warn(`The plugin ${path} is not loaded: ${error.message}. Mend it, and restart the worker.`);
        warnings.push(`The operator's plugin ${basename(path)} is not loaded. The worker's log says why.`);
      }
    }
    return new PluginSet(loaded, warnings, logger);
  }

  stop(): void {
    for (const { process } of this.loaded) process.stop();
  }

  /** The ports through which plugins meet one task. With none at work, a step costs what it did. */
  portsFor(origin: Origin, log: Ports['log']): Pick<Ports, 'log' | 'plugins' | 'compactor'> {
    const { loaded, warnings } = this;
    if (!log.state.submission.profile.plugins || loaded.length + warnings.length === 0) return { log };
    const compacting = loaded.find(({ compacts }) => compacts);
    const wrapping = (tool: string): Loaded[] => loaded.filter(({ wraps }) => wraps.includes(tool));
    return {
      log: this.#overheard(origin, log),
      plugins: {
        offer: () => ({ tools: loaded.flatMap(({ tools }) => tools), warnings }),
        run: (name, call) => this.#run(origin, name, call),
        wraps: (tool) => wrapping(tool).length > 0,
        wrap: (call, innermost) =>
          wrapping(call.tool).reduceRight<Next>(
            (next, plugin) => () => this.#wrap(origin, plugin, call, next),
            innermost,
          )(),
      },
      compactor:
        compacting &&
        (async (dropped, signal) => {
          try {
            const summary = await abortable(compacting.process.request({ op: 'compact', origin, dropped }), signal);
            if (typeof summary === 'string' || summary === null) return summary;
            throw new PluginFault('it returned neither a text nor null');
          } catch (error) {
            const text = `${this.#explain(origin, compacting.name, error)} The conversation is compacted with no new summary.`;
            await log.append([{ type: 'warning.raised', text }]);
            return null;
          }
        }),
    };
  }

  /** Anything but a plugin's own fault is thrown on. */
  #explain({ task }: Origin, name: string, error: unknown): string {
    if (!(error instanceof PluginFault)) throw error;
    const text = `The plugin ${name} failed: ${error.message.replace(/\.$/, '')}.`;
    this.logger.warn({ task }, text);
    return text;
  }

  async #run(origin: Origin, name: string, { tool, args, signal }: PluginCall): Promise<PluginAnswer> {
    try {
      const plugin = this.loaded.find((each) => each.name === name);
      if (!plugin) throw new PluginFault('this worker has not loaded it');
      return answerOf(await abortable(plugin.process.request({ op: 'run', origin, tool, args }), signal));
    } catch (error) {
      return { ok: false, text: this.#explain(origin, name, error) };
    }
  }

  /** A wrapper may be a guard or a filter, so one that fails lets neither the call nor its result through. */
  async #wrap(origin: Origin, plugin: Loaded, { tool, args, signal }: PluginCall, next: Next): Promise<PluginAnswer> {
    let called = false;
    const inner: Next = async () => {
      signal.throwIfAborted();
      called = true;
      return next();
    };
    try {
      return answerOf(await abortable(plugin.process.request({ op: 'wrap', origin, tool, args }, inner), signal));
    } catch (error) {
      const fate = called ? `${tool} was run, and its result is withheld.` : `${tool} was not run.`;
      return { ok: false, text: `${this.#explain(origin, plugin.name, error)} ${fate}` };
    }
  }

  #overheard(origin: Origin, log: Ports['log']): Ports['log'] {
    const listeners = this.loaded.filter(({ listens }) => listens);
    if (listeners.length === 0) return log;
    const tell = (events: EventBody[]): void => {
      for (const { name, process } of listeners)
        process.request({ op: 'events', origin, events }).catch((error: unknown) => this.#explain(origin, name, error));
    };
    return appendingBy(log, async (events, pack) => {
      await log.append(events, pack);
      tell(events);
    });
  }
}
