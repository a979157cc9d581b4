import { readdirSync } from 'node:fs';

/** Every process of the sandbox but the first and the guest. */
export const otherProcesses = (): number[] =>
  readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid);
