import type { EventLog } from './ports.ts';

/** The same log behind another `append`. It cannot `stage`, so that no event gets past that. */
export const appendingBy = (log: EventLog, append: EventLog['append']): EventLog => ({
  get state() {
    return log.state;
  },
  append,
  unread: () => log.unread(),
});
