import { type ProcessListing, WORKSPACE } from '../interface.ts';
import { HOME, SCRATCH } from '../layout.ts';
import type { Answer, RunCall } from '../wire/calls.ts';
import type { Dialogue } from './dialogue.ts';
import { Execution, within } from './execution.ts';
import type { Memory } from './memory.ts';
import { Spill, type Watcher } from './output.ts';
import { type Setting, Shell } from './shell.ts';

/** Long enough for a background command that fails at once to say so. */
const BACKGROUND_MOMENT_MS = 500;
const REMEMBERED_OUTPUT_BYTES = 64 * 1024 * 1024;
const MOST_LISTED = 100;

/** Every command that this sandbox has run, by id. */
export class Commands {
  private readonly executions = new Map<string, Execution>();
  private readonly remembered: { execution: Execution; bytes: number }[] = [];
  private rememberedBytes = 0;
  private readonly env: Record<string, string>;
  private lastSetting: Setting | null = null;
  private spare: Shell | null = null;
  private nextSpill: Spill | null = null;

  constructor(
    private readonly memory: Memory,
    tools: string | undefined,
  ) {
    const path = [`${HOME}/.local/bin`, process.env.PATH, `${HOME}/go/bin`, `${HOME}/.cargo/bin`, tools];
    const own = Object.entries(process.env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
    this.env = { ...Object.fromEntries(own), PATH: path.filter(Boolean).join(':') };
  }

  run(call: RunCall, script: Buffer, watcher: Watcher | null): Promise<Answer> {
    if (!this.executions.has(call.id)) {
      const setting = { ...call, env: { ...this.env, ...call.env } };
      const spill = this.nextSpill ?? this.openSpill();
      this.nextSpill = null;
      const execution = new Execution(setting, script, spill, this.memory, () => this.start(setting, script));
      this.executions.set(call.id, execution);
      void execution.ended.then(() => this.remember(execution));
    }
    return this.attach(call.id, watcher);
  }

  /**
   * Starts the next command's shell while the model thinks, if that command may well be like the last. A folder other
   * than the workspace could be replaced meanwhile, and `BASH_ENV` names a script, which must not run early.
   */
  getReady(): void {
    const setting = this.lastSetting;
    if (this.spare || setting?.cwd !== WORKSPACE || 'BASH_ENV' in setting.env) return;
    try {
      this.nextSpill ??= this.openSpill();
      this.spare = new Shell(setting, this.memory);
      this.memory.overlook(this.spare.child.pid);
    } catch {
      // The command meets the same fault, and reports it.
    }
  }

  async attach(id: string, watcher: Watcher | null): Promise<Answer> {
    const execution = this.executions.get(id);
    if (!execution) return { value: null };
    if (watcher) execution.live.watchers.add(watcher);
    await (execution.call.timeoutMs === null ? within(BACKGROUND_MOMENT_MS, execution.ended) : execution.ended);
    execution.live.flush();
    if (watcher) execution.live.watchers.delete(watcher);
    return execution.answer();
  }

  async kill(id: string): Promise<void> {
    await this.executions.get(id)?.stop('killed');
  }

  dialogue(id: string): Dialogue | undefined {
    return this.executions.get(id)?.dialogue;
  }

  processes(): ProcessListing[] {
    return [...this.executions.values()]
      .map((execution) => ({ execution, running: execution.lives() }))
      .filter(
        ({ execution, running }) =>
          execution.call.timeoutMs === null || (running && execution.answer().value.ending !== 'running'),
      )
      .map(({ execution, running }) => ({ id: execution.call.id, script: execution.scriptStart, running }))
      .slice(-MOST_LISTED);
  }

  async killAll(): Promise<void> {
    await Promise.all([...this.executions.keys()].map((id) => this.kill(id)));
  }

  private openSpill(): Spill {
    return new Spill(`${SCRATCH}/output/${this.executions.size + 1}.log`);
  }

  private start(setting: Setting, script: Buffer): Shell {
    if (setting.dialogue) return new Shell(setting, this.memory, script);
    const { spare } = this;
    this.lastSetting = setting;
    this.spare = null;
    this.memory.overlook(undefined);
    if (spare?.suits(setting)) {
      spare.run(script);
      return spare;
    }
    spare?.dismiss();
    return new Shell(setting, this.memory, script);
  }

  private remember(execution: Execution): void {
    const bytes = execution.answer().payload?.length ?? 0;
    this.remembered.push({ execution, bytes });
    this.rememberedBytes += bytes;
    while (this.rememberedBytes > REMEMBERED_OUTPUT_BYTES) {
      const oldest = this.remembered.shift();
      oldest?.execution.forgetOutput();
      this.rememberedBytes -= oldest?.bytes ?? this.rememberedBytes;
    }
  }
}
