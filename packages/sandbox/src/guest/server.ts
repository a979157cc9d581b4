import { createServer } from 'node:net';
import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import { FileError } from '../interface.ts';
import { GUEST_SOCKET, HOME, SCRATCH } from '../layout.ts';
import type { Answer, Call, GuestSettings, HelloCall, Reply } from '../wire/calls.ts';
import { type Frame, Wire } from '../wire/frames.ts';
import { InboundTunnels, isInbound } from '../wire/inbound.ts';
import { changeFiles } from './changes.ts';
import { Commands } from './commands.ts';
import { readFile, writeFile } from './files.ts';
import { streamOfPipes } from './first-worker.ts';
import { joinLoopback } from './loopback.ts';
import { Memory } from './memory.ts';
import { otherProcesses } from './process-list.ts';
import { useTools } from './programs.ts';
import { EgressProxy } from './proxy.ts';
import { search } from './search.ts';
import { Trees } from './trees.ts';

interface Worker {
  wire: Wire;
  /** Null until it has said hello. */
  epoch: number | null;
  /** What its commands get, over the guest's own variables. */
  env: Record<string, string>;
  payloads: Map<number, Buffer[]>;
  /** The commands that it talks to, which no other worker could go on with. */
  dialogues: string[];
  inbound: InboundTunnels;
}

class Guest {
  private readonly workers = new Set<Worker>();
  private readonly trees = new Trees();
  private readonly proxy = new EgressProxy();
  private readonly commands: Commands;
  private highestEpoch = -Infinity;
  private orphanTimer: NodeJS.Timeout | undefined;

  constructor(private readonly settings: GuestSettings) {
    this.commands = new Commands(new Memory(settings.memoryBytes), settings.tools);
    this.watchForOrphaning();
  }

  accept(stream: Duplex): void {
    const wire = new Wire(
      stream,
      (frame) => this.receive(worker, frame),
      () => {
        this.workers.delete(worker);
        this.proxy.leave(wire);
        inbound.close();
        for (const id of worker.dialogues) void this.commands.kill(id);
        this.watchForOrphaning();
      },
    );
    const inbound = new InboundTunnels(wire);
    const worker: Worker = { wire, epoch: null, env: {}, payloads: new Map(), dialogues: [], inbound };
  }

  private watchForOrphaning(): void {
    clearTimeout(this.orphanTimer);
    if (this.workers.size === 0) this.orphanTimer = setTimeout(() => process.exit(0), this.settings.orphanMs);
  }

  private receive(worker: Worker, frame: Frame): void {
    const { type, id, body } = frame;
    if (type === 'ping') return worker.wire.send('pong', id);
    if (isInbound(frame)) return worker.inbound.receive(frame);
    if (type !== 'chunk' && type !== 'call') return this.proxy.receive(worker.wire, frame);

    const chunks = worker.payloads.get(id) ?? [];
    if (type === 'chunk') {
      chunks.push(body);
      worker.payloads.set(id, chunks);
      return;
    }
    worker.payloads.delete(id);
    const call: Call = JSON.parse(body.toString());
    if (call.op === 'hello') this.admit(worker, call);
    if (worker.epoch === null) throw new Error('A worker must say hello first.');
    this.perform(worker, id, call, Buffer.concat(chunks))
      .then((answer) => worker.wire.sendMessage('reply', id, { value: answer?.value ?? null }, answer?.payload))
      .catch((error: unknown) => worker.wire.sendMessage('reply', id, failure(error)));
  }

  private admit(worker: Worker, { epoch, env, receipts }: HelloCall): void {
    if (!(epoch >= this.highestEpoch)) throw new Error('A higher epoch holds this sandbox.');
    this.highestEpoch = epoch;
    Object.assign(worker, { epoch, env });
    if (receipts) worker.wire.pace();
    this.workers.add(worker);
    for (const other of this.workers) if (other.epoch !== epoch) other.wire.close('fenced');
    this.proxy.use(worker.wire);
    this.watchForOrphaning();
  }

  private async perform(
    { wire, env, dialogues, inbound }: Worker,
    id: number,
    call: Call,
    payload: Buffer,
  ): Promise<Answer | void> {
    const show = (text: string): void => {
      if (!wire.congested) wire.send('output', id, Buffer.from(text));
    };
    if (mayChangeWorkspace(call)) this.trees.touch();
    switch (call.op) {
      case 'hello':
        return;
      case 'run':
        if (call.dialogue) dialogues.push(call.id);
        return this.commands.run({ ...call, env: { ...env, ...call.env } }, payload, call.watch ? show : null);
      case 'attach':
        return this.commands.attach(call.id, call.watch ? show : null);
      case 'kill':
        return this.commands.kill(call.id);
      case 'say':
        return this.commands.dialogue(call.id)?.say(payload);
      case 'hear':
        return this.commands.dialogue(call.id)?.hear();
      case 'processes':
        return { value: this.commands.processes() };
      case 'is_quiet':
        return { value: otherProcesses().length === 0 };
      case 'read':
        return readFile(call.path, call.offset, call.maxBytes);
      case 'write':
        return writeFile(call.path, payload, call.executable);
      case 'change':
        return changeFiles(call.steps, payload);
      case 'search':
        return { value: null, payload: Buffer.from(JSON.stringify(await search(call))) };
      case 'checkout':
        return this.trees.checkout({ ...call, pack: payload });
      case 'save_tree':
        // A save ends a step, and its answer leaves first.
        return this.trees.save(call.since).finally(() => setImmediate(() => this.commands.getReady()));
      case 'restore_tree':
        return this.trees.restore(call.tree, payload);
      case 'connect':
        return { value: await joinLoopback(inbound, call) };
      case 'seal':
        await this.commands.killAll();
        return this.trees.seal();
    }
  }
}

/** A worker that greets the guest writes certificates and settings, which lie outside the workspace. */
function mayChangeWorkspace(call: Call): boolean {
  if (call.op !== 'write') return call.op === 'run' || call.op === 'change';
  return ![SCRATCH, HOME].some((folder) => resolve(call.path).startsWith(`${folder}/`));
}

function failure(error: unknown): Reply {
  const message = (error instanceof Error ? error.message : String(error)).slice(0, 4000);
  return { error: error instanceof FileError ? error.code : 'lost', message };
}

export function serve(settings: GuestSettings): void {
  useTools(settings.tools);
  const guest = new Guest(settings);
  const address = settings.socketFd === undefined ? { path: GUEST_SOCKET } : { fd: settings.socketFd };
  createServer((socket) => guest.accept(socket)).listen(address);
  if (settings.pipes) guest.accept(streamOfPipes(settings.pipes));
}
