import type { EventOf, Run, TaskEvent, ToolResult } from '@warrant/protocol';
import { isSubagentEvent, type SubagentEvent } from './context-steps.tsx';

interface Outcomes {
  calls: Map<string, ToolResult>;
  /** By the number of the `setup.started` event. */
  setups: Map<number, EventOf<'setup.finished'>>;
  lastSetup: number;
  /** Runs that finished in a row, by the number of the first. */
  runs: Map<number, Run[]>;
  /** By the call that started each. */
  subagents: Map<string, SubagentEvent[]>;
}

/** What later events say of earlier ones, so that the trace shows a beginning and its end as one line. */
export function outcomesIn(events: TaskEvent[]): Outcomes {
  const outcomes: Outcomes = {
    calls: new Map(),
    setups: new Map(),
    lastSetup: 0,
    runs: new Map(),
    subagents: new Map(),
  };
  let row: Run[] = [];
  for (const event of events) {
    if (event.type === 'tool.finished') outcomes.calls.set(event.call, event.result);
    if (isSubagentEvent(event))
      outcomes.subagents.set(event.call, [...(outcomes.subagents.get(event.call) ?? []), event]);
    if (event.type === 'setup.started') outcomes.lastSetup = event.seq;
    if (event.type === 'setup.finished') outcomes.setups.set(outcomes.lastSetup, event);
    if (event.type !== 'run.finished') row = [];
    else if (row.push(event.run) === 1) outcomes.runs.set(event.seq, row);
  }
  return outcomes;
}
