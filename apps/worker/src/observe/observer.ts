import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '@warrant/config';
import type { Lease } from '@warrant/db';
import type { EventBody, OpenCall } from '@warrant/protocol';
import type { Logger } from 'pino';
import { Activities } from './activity.ts';
import { Counters } from './counters.ts';
import type { Traces } from './traces.ts';

const LAST_SPANS_MS = 2000;

export interface Watch {
  inherit(calls: readonly OpenCall[]): void;
  appended(events: readonly EventBody[]): void;
  end(failed: boolean): void;
}

/** No line quotes a task, since neither redaction nor retention reaches a log file. */
function milestone(event: EventBody): [fields: object, message: string] | null {
  switch (event.type) {
    case 'task.started':
      return event.after ? [{ after: event.after }, 'The task is resumed'] : [{}, 'The task is taken up'];
    case 'task.paused':
      return [{}, 'The task is paused'];
    case 'approval.requested':
      return [{ approval: event.approval.id }, 'The task waits for a person'];
    case 'model.retrying':
      return [{ waitMs: event.waitMs }, 'A model request will be made again'];
    case 'model.switched':
      return [{ from: event.from, to: event.model }, 'The task moves to its fallback model'];
    case 'task.ended':
      return [{ outcome: event.outcome, cause: event.cause }, 'The task has ended'];
    default:
      return null;
  }
}

function collectorOf(config: Config): string | undefined {
  const base = config.OTEL_EXPORTER_OTLP_ENDPOINT;
  return config.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? (base && `${base.replace(/\/+$/, '')}/v1/traces`);
}

/** Makes log lines, metrics and traces out of the events that this worker appends. The harness knows of none of them. */
export class Observer {
  readonly counters = new Counters();

  private constructor(
    private readonly logger: Logger,
    private readonly traces: Traces | null,
  ) {}

  /** The tracing SDK is loaded only where a collector is named. */
  static async open(config: Config, worker: string, logger: Logger): Promise<Observer> {
    const collector = collectorOf(config);
    if (!collector) return new Observer(logger, null);
    if (!/^https?:/.test(collector) || !URL.canParse(collector)) {
      logger.warn('No traces are sent: OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://collector:4318.');
      return new Observer(logger, null);
    }
    return new Observer(logger, (await import('./traces.ts')).openTraces(collector, worker, logger));
  }

  watch(lease: Lease): Watch {
    const activities = new Activities();
    const trace = this.traces?.open(lease);
    const logger = this.logger.child({ task: lease.task, team: lease.teamId, epoch: lease.epoch, trace_id: trace?.id });
    const see = (event: EventBody, now: number): void => {
      this.counters.countEvent(event);
      const line = milestone(event);
      if (line) logger.info(...line);
      if (event.type === 'task.ended') trace?.note({ 'warrant.outcome': event.outcome, 'warrant.cause': event.cause });
      for (const activity of activities.of(event, now)) {
        this.counters.countActivity(activity);
        trace?.add(activity, now);
        logger.debug(activity, 'An activity is over');
      }
    };
    return {
      inherit: (calls) => activities.inherit(calls, Date.now()),
      appended(events) {
        const now = Date.now();
        try {
          for (const event of events) see(event, now);
        } catch (error) {
          logger.warn({ err: error }, 'Could not count an event');
        }
      },
      end: (failed) => trace?.end(failed),
    };
  }

  async close(): Promise<void> {
    await Promise.race([this.traces?.close().catch(() => {}), sleep(LAST_SPANS_MS, undefined, { ref: false })]);
  }
}
