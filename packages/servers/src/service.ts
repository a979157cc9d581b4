import type { ChildProcess } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessRecord, readProcessRecord, recordProcess, stopProcess } from './process-record.ts';

export interface StopRule {
  signal: NodeJS.Signals;
  graceMs: number;
}

export interface ServiceSpec {
  name: string;
  /** Starts the process, with its output piped. Called again for each restart. */
  spawn(): ChildProcess;
  /** Rejects while the process cannot serve yet. */
  probe?(): Promise<unknown>;
  stop: StopRule;
}

export interface ServiceOptions {
  /** Where the running process is recorded, for `stopLeftover`. */
  recordFile?: string;
  onLine?(line: string): void;
  onRestart?(ending: string, delayMs: number): void;
}

const TAIL_LINES = 15;
const STACK_FRAME = /^\s+at /;
const STEADY_MS = 30_000;
/** A probe that never settles would otherwise hold a start for ever, past its deadline. */
const PROBE_MS = 10_000;

/** Stops the process that a killed supervisor left behind. */
export async function stopLeftover(recordFile: string, { signal, graceMs }: StopRule): Promise<void> {
  const record = readProcessRecord(recordFile);
  if (record) await stopProcess(record, signal, graceMs);
  rmSync(recordFile, { force: true });
}

/** A child process that, once it has been ready, is started again whenever it dies. */
export class Service {
  readonly #spec: ServiceSpec;
  readonly #options: ServiceOptions;
  #state: 'starting' | 'kept' | 'stopped' = 'starting';
  #record: ProcessRecord | undefined;
  #ending: string | undefined;
  #tail: string[] = [];
  #quickDeaths = 0;
  #restart: NodeJS.Timeout | undefined;

  constructor(spec: ServiceSpec, options: ServiceOptions = {}) {
    this.#spec = spec;
    this.#options = options;
    this.#launch();
  }

  /** Waits until the probe passes. Rejects, quoting the process, if it dies first or takes too long. */
  async ready(signal?: AbortSignal, timeoutMs = 120_000): Promise<void> {
    const deadline = Date.now() + timeoutMs;
    for (;;) {
      signal?.throwIfAborted();
      const problem = await this.#probe(Math.min(PROBE_MS, timeoutMs));
      if (this.#ending) throw await this.#failure(`${this.#ending} while starting.`);
      if (!problem) break;
      if (Date.now() > deadline) throw await this.#failure(`was not ready after ${timeoutMs / 1000} s: ${problem}`);
      await sleep(50);
    }
    if (this.#state === 'starting') this.#state = 'kept';
  }

  async stop(): Promise<void> {
    this.#state = 'stopped';
    clearTimeout(this.#restart);
    if (this.#record) await stopProcess(this.#record, this.#spec.stop.signal, this.#spec.stop.graceMs);
    if (this.#options.recordFile) rmSync(this.#options.recordFile, { force: true });
  }

  async #probe(limitMs: number): Promise<string | undefined> {
    const done = new AbortController();
    try {
      const passed = this.#spec.probe?.().then(() => undefined);
      return await Promise.race([passed, sleep(limitMs, 'it does not answer', { signal: done.signal })]);
    } catch (error) {
      return (error instanceof Error && error.message) || 'it does not answer';
    } finally {
      done.abort();
    }
  }

  async #failure(what: string): Promise<Error> {
    // The last lines of output can arrive after the exit.
    await sleep(100);
    const said = this.#tail.length > 0 ? ['It said:', ...this.#tail.map((line) => `  ${line}`)] : [];
    return new Error([`${this.#spec.name} ${what}`, ...said].join('\n'));
  }

  #launch(): void {
    const startedAt = Date.now();
    const child = this.#spec.spawn();
    this.#ending = undefined;
    this.#record = child.pid === undefined ? undefined : recordProcess(child.pid);
    if (this.#record && this.#options.recordFile) writeFileSync(this.#options.recordFile, JSON.stringify(this.#record));
    for (const input of [child.stdout, child.stderr]) {
      if (input) createInterface({ input }).on('line', (line) => this.#heard(line));
    }
    child.on('error', (error) => this.#ended(`could not be run (${error.message})`, startedAt));
    child.on('exit', (code, signal) =>
      this.#ended(signal ? `was ended by ${signal}` : `exited with code ${code}`, startedAt),
    );
  }

  #heard(line: string): void {
    if (line.trim() && !STACK_FRAME.test(line)) this.#tail = [...this.#tail, line].slice(-TAIL_LINES);
    this.#options.onLine?.(line);
  }

  #ended(ending: string, startedAt: number): void {
    if (this.#ending) return;
    this.#ending = ending;
    if (this.#state !== 'kept') return;
    this.#quickDeaths = Date.now() - startedAt < STEADY_MS ? this.#quickDeaths + 1 : 0;
    const delayMs = Math.min(250 * 2 ** this.#quickDeaths, 10_000);
    this.#options.onRestart?.(ending, delayMs);
    this.#restart = setTimeout(() => this.#relaunch(), delayMs);
  }

  #relaunch(): void {
    try {
      this.#launch();
    } catch (error) {
      this.#ending = undefined;
      this.#ended(`could not be run (${String(error)})`, Date.now());
    }
  }
}
