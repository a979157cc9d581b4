import type { Delta } from '@warrant/protocol';
import type { Redis } from 'ioredis';
import { openRedis, prefixOf } from './connection.ts';

/** News of one task. Any of it may be lost, so a listener also looks at the database now and then. */
export type Signal =
  | { type: 'appended'; seq: number }
  | { type: 'input'; number: number }
  | { type: 'access' }
  | { type: 'delta'; delta: Delta };

type Listener = (signal: Signal) => void;

/** Publishes and subscribes over two connections, however many tasks and listeners there are. */
export class Signals {
  readonly #publisher: Redis;
  readonly #subscriber: Redis;
  readonly #prefix: string;
  readonly #channels = new Map<string, { listeners: Set<Listener>; ready: Promise<unknown> }>();

  constructor(url: string, installation: string) {
    this.#publisher = openRedis(url, { patient: false, batched: true });
    this.#subscriber = openRedis(url, { patient: true });
    this.#prefix = prefixOf(installation);
    this.#subscriber.on('message', (channel: string, message: string) => {
      // Only `send` publishes on these channels.
      const signal = JSON.parse(message) as Signal;
      for (const listener of this.#channels.get(channel)?.listeners ?? []) listener(signal);
    });
  }

  send(task: string, signal: Signal): void {
    this.#publisher.publish(this.#channel(task, signal.type), JSON.stringify(signal)).catch(() => {});
  }

  /** `page` hears appends and deltas; `worker` hears of input. `ready` settles once Redis has the subscription. */
  listen(task: string, audience: 'page' | 'worker', listener: Listener): { ready: Promise<unknown>; stop: () => void } {
    const name = this.#channel(task, audience === 'worker' ? 'input' : 'appended');
    const channel = this.#channels.get(name) ?? {
      listeners: new Set<Listener>(),
      ready: this.#subscriber.subscribe(name).catch(() => {}),
    };
    this.#channels.set(name, channel);
    channel.listeners.add(listener);
    const stop = (): void => {
      if (!channel.listeners.delete(listener) || channel.listeners.size > 0) return;
      this.#channels.delete(name);
      this.#subscriber.unsubscribe(name).catch(() => {});
    };
    return { ready: channel.ready, stop };
  }

  close(): void {
    this.#publisher.disconnect();
    this.#subscriber.disconnect();
  }

  #channel(task: string, type: Signal['type']): string {
    return `${this.#prefix}:${type === 'input' ? 'worker' : 'page'}:${task}`;
  }
}
