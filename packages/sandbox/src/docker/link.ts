import http from 'node:http';
import https from 'node:https';
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import Docker from 'dockerode';
import { EngineAway, SandboxUnavailable } from '../interface.ts';
import { addressOf, explainSilence } from './address.ts';

const FIRST_PING_MS = 5000;
/** An engine that is only busy must not be taken for one that is away. */
const SILENT_MS = 15_000;
/** All the calls that one outage fails ask at about the same time. */
const REMEMBERED_MS = 1000;
const IDLE_MS = 5000;
const KEEP_ALIVE_MS = 30_000;

/** The connections to one engine, which may be across a network. */
export class EngineLink {
  readonly docker: Docker;
  private readonly address: Docker.DockerOptions;
  private readonly sockets = new Set<Socket>();
  private checking: Promise<void> | null = null;

  /** Throws `SandboxUnavailable` unless an engine answers. */
  static async open(host: string | undefined, env = process.env): Promise<EngineLink> {
    const link = new EngineLink(host, env);
    await link.ping(FIRST_PING_MS).catch((error: unknown) => {
      throw new SandboxUnavailable(explainSilence(host, error, env));
    });
    return link;
  }

  private constructor(
    private readonly host: string | undefined,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.address = addressOf(host, env);
    const agent = this.newAgent({ keepAlive: true, timeout: IDLE_MS });
    const connect = agent.createConnection.bind(agent);
    agent.createConnection = (...args) => {
      const socket = connect(...args);
      if (socket instanceof Socket) this.track(socket);
      return socket;
    };
    this.docker = this.client(agent);
  }

  /** Throws `EngineAway` unless the engine answers now. */
  check(patienceMs = SILENT_MS): Promise<void> {
    const forget = (): void => void (this.checking = null);
    return (this.checking ??= this.ping(patienceMs).then(forget, (error: unknown) => {
      setTimeout(forget, REMEMBERED_MS).unref();
      // A network that drops packets closes nothing, and whoever waits on it would wait for ever.
      for (const socket of this.sockets) socket.destroy();
      throw new EngineAway(explainSilence(this.host, error, this.env));
    }));
  }

  private track(socket: Socket): void {
    // A guest's stream is small frames, with long silences that a firewall would end.
    socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
    this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
  }

  /** On a new connection, since an engine that is stopping still answers on its old ones. */
  private async ping(patienceMs: number): Promise<void> {
    const agent = this.newAgent({});
    const done = new AbortController();
    const silence = async (): Promise<never> => {
      // In ticks, so that a worker which was frozen does not blame its engine.
      for (let tick = 0; tick < 10; tick++) await sleep(patienceMs / 10, undefined, { signal: done.signal });
      throw new Error(`silent for ${patienceMs / 1000} seconds`);
    };
    try {
      await Promise.race([this.client(agent).ping(), silence()]);
    } finally {
      done.abort();
      agent.destroy();
    }
  }

  private newAgent(options: http.AgentOptions): http.Agent {
    return new (this.address.protocol === 'https' ? https : http).Agent(options);
  }

  private client(agent: http.Agent): Docker {
    // dockerode takes an agent, though its types do not say so.
    const options = { ...this.address, agent };
    return new Docker(options);
  }
}
