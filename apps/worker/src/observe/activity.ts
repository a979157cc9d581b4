import type { EventBody, OpenCall, Usage } from '@warrant/protocol';

/** Something that took time and is over. It names what ran, and holds none of a task's content. */
export type Activity = { ms: number; ok: boolean } & (
  | { kind: 'model'; provider: string; model: string; usage: Usage | null; usd: number | undefined }
  | { kind: 'tool'; tool: string }
  | { kind: 'setup' }
  | { kind: 'run'; stage: string; purpose: string }
);

/** A model may call a tool by any name. */
const toolName = (name = 'unknown'): string => (/^[\w.:-]{1,64}$/.test(name) ? name : 'unknown');

interface Unanswered {
  tool: string;
  since: number;
  /** `waiting`: for a person, or for this tenure to take it up. */
  stage: 'asked' | 'waiting' | 'started';
}

/** Reads the activities of one tenure off the events that it appends. */
export class Activities {
  readonly #calls = new Map<string, Unanswered>();

  /** Calls that an earlier tenure left unanswered. Their time counts from now. */
  inherit(calls: readonly OpenCall[], now: number): void {
    for (const { call, started } of calls)
      this.#calls.set(call.id, { tool: toolName(call.name), since: now, stage: started ? 'started' : 'waiting' });
  }

  of(event: EventBody, now: number): Activity[] {
    switch (event.type) {
      case 'model.replied':
      case 'subagent.replied': {
        const { calls, model, usage, usd, durationMs: ms } = event.reply;
        if (event.type === 'model.replied') {
          this.#calls.clear();
          for (const { id, name } of calls) this.#calls.set(id, { tool: toolName(name), since: now, stage: 'asked' });
        }
        return [{ kind: 'model', provider: model.provider, model: model.name, usage, usd, ms, ok: true }];
      }
      case 'approval.requested':
        this.#change(event.approval.call, { stage: 'waiting' });
        return [];
      case 'tool.started':
        this.#change(event.call, { stage: 'started', since: now });
        return [];
      case 'tool.finished': {
        const { tool = toolName(), since = now } = this.#calls.get(event.call) ?? {};
        this.#calls.delete(event.call);
        return [{ kind: 'tool', tool, ms: now - since, ok: event.result.ok }];
      }
      case 'task.ended':
      case 'task.restored':
      case 'attempt.ended':
      case 'feature.failed':
        return this.#cutShort(now);
      case 'setup.finished':
        return [{ kind: 'setup', ms: event.durationMs, ok: event.ok }];
      case 'run.finished': {
        const { stage, purpose, durationMs: ms, ending, reused } = event.run;
        return reused ? [] : [{ kind: 'run', stage, purpose, ms, ok: ending === 'exited' }];
      }
      default:
        return [];
    }
  }

  #change(id: string | null, fields: Partial<Unanswered>): void {
    const call = id === null ? undefined : this.#calls.get(id);
    if (call) Object.assign(call, fields);
  }

  /**
   * No result is logged for a call that is abandoned. Calls are made in order, so those behind one that has started or
   * waits were never run. Reads log no start, and run side by side.
   */
  #cutShort(now: number): Activity[] {
    const calls = [...this.#calls.values()];
    this.#calls.clear();
    const running = calls.every(({ stage }) => stage === 'asked')
      ? calls
      : calls.filter(({ stage }) => stage === 'started');
    return running.map(({ tool, since }) => ({ kind: 'tool', tool, ms: now - since, ok: false }));
  }
}
