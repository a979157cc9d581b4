import { setTimeout as sleep } from 'node:timers/promises';
import type { Delta, TaskEvent } from '@warrant/protocol';
import type { Signal } from '@warrant/queue';
import { EVERY_STREAM, stillSees } from './access.ts';
import { Admission } from './admission.ts';
import type { Caller } from './platform.ts';
import { sharedPage } from './shared-reads.ts';

export type News = { type: 'events'; events: TaskEvent[]; seq: number } | { type: 'delta'; delta: Delta };

export const EVENTS_PER_PAGE = 500;
const POLL_MS = 2000;
/** A reader this far behind loses live output, which the next event holds anyway. */
const MOST_WAITING = 2000;
/** Events and output come in bursts, and each write to a reader is dear. */
const GATHER_MS = 15;

/** Signals in the order they came, for one reader. */
class Mailbox {
  #waiting: Signal[] = [];
  #wake = (): void => {};

  readonly wake = (): void => this.#wake();

  readonly put = (signal: Signal): void => {
    if (this.#waiting.length < MOST_WAITING) this.#waiting.push(signal);
    this.#wake();
  };

  async take(withinMs: number): Promise<Signal[]> {
    if (this.#waiting.length === 0) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, withinMs);
        this.#wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
      if (this.#waiting.length > 0) await sleep(GATHER_MS);
    }
    return this.#waiting.splice(0);
  }
}

/** Puts each piece of live output after the events that were announced before it, and ahead of the others. */
function inOrder(signals: Signal[], events: TaskEvent[]): News[] {
  const news: News[] = [];
  let rest = events;
  const release = (upTo: number): void => {
    const due = rest.filter(({ seq }) => seq <= upTo);
    const last = due.at(-1);
    rest = rest.slice(due.length);
    if (last) news.push({ type: 'events', events: due, seq: last.seq });
  };
  for (const signal of signals) {
    if (signal.type === 'delta') news.push(signal);
    else if (signal.type === 'appended') release(signal.seq);
  }
  release(Infinity);
  return news;
}

/**
 * Every event after `after`, once and in order, with live output between them, until the reader or the server stops,
 * or the reader loses access. What has gathered since the last batch comes as one.
 * Events always come from the database. Redis only says when to look, and the log is polled in case it does not.
 */
export async function* followInBatches(
  caller: Caller,
  task: string,
  after: number,
  gone?: AbortSignal,
): AsyncGenerator<News[]> {
  const stops = gone ? [gone, caller.stopping] : [caller.stopping];
  const mailbox = new Mailbox();
  const admission = new Admission(() => stillSees(caller, task), mailbox.wake);
  const goesOn = async (): Promise<boolean> => !stops.some(({ aborted }) => aborted) && admission.holds();
  let seq = after;
  let pollAt = 0;

  async function readUpTo(wanted: number): Promise<TaskEvent[]> {
    const page = { after: seq, limit: EVENTS_PER_PAGE };
    const shared = wanted === Infinity ? [] : await sharedPage(caller, task, page);
    // A shared read may have begun too early for the latest append.
    const events = (shared.at(-1)?.seq ?? seq) >= wanted ? shared : await caller.team.tasks.events(task, page);
    pollAt = events.length === EVENTS_PER_PAGE ? 0 : Date.now() + POLL_MS;
    seq = events.at(-1)?.seq ?? seq;
    return events;
  }

  // Signals know nothing of teams, so this comes before listening.
  await caller.team.tasks.get(task);
  const subscription = caller.signals.listen(task, 'page', mailbox.put);
  // An append may fall between the first read and the subscription. Waiting for Redis instead would stall without it.
  void subscription.ready.then(() => mailbox.put({ type: 'appended', seq: Infinity }));
  const doubts = caller.signals.listen(EVERY_STREAM, 'page', (signal) => {
    admission.doubt();
    mailbox.put(signal);
  });
  for (const stop of stops) stop.addEventListener('abort', mailbox.wake);
  try {
    while (await goesOn()) {
      const signals = await mailbox.take(Math.max(0, Math.min(pollAt, admission.dueAt) - Date.now()));
      const announced = signals.map((signal) => (signal.type === 'appended' ? signal.seq : 0));
      const wanted = Date.now() >= pollAt ? Infinity : Math.max(...announced);
      const news = inOrder(signals, wanted > seq ? await readUpTo(wanted) : []);
      if (!(await goesOn())) return;
      if (news.length > 0) yield news;
    }
  } finally {
    subscription.stop();
    doubts.stop();
    for (const stop of stops) stop.removeEventListener('abort', mailbox.wake);
  }
}

/** The same, one piece at a time. */
export async function* followTask(...place: Parameters<typeof followInBatches>): AsyncGenerator<News> {
  for await (const batch of followInBatches(...place)) yield* batch;
}
