import { readFileSync, writeFileSync } from 'node:fs';
import { otherProcesses } from './process-list.ts';

const POLL_MS = 200;
const OOM_SCORE = '/proc/self/oom_score_adj';
const CGROUP_EVENTS = ['/sys/fs/cgroup/memory.events', '/sys/fs/cgroup/memory/memory.oom_control'];

/** Empty for a file that is missing, as a process's are from the moment it ends. */
export function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function kilobytes(path: string, fields: RegExp): number {
  return [...readOrEmpty(path).matchAll(fields)].reduce((sum, match) => sum + Number(match[1]), 0);
}

/** Counts the processes killed for want of memory, and does the killing where no cgroup does. */
export class Memory {
  private readonly events = CGROUP_EVENTS.find((path) => readOrEmpty(path) !== '');
  private readonly ownScore = readOrEmpty(OOM_SCORE);
  private killedHere = 0;
  private overlooked: number | undefined;
  private timer: NodeJS.Timeout | null = null;

  constructor(private readonly limitBytes: number | undefined) {}

  kills(): number {
    const byKernel = this.events && /^oom_kill (\d+)/m.exec(readOrEmpty(this.events))?.[1];
    return this.killedHere + Number(byKernel ?? 0);
  }

  /** Starts a process that the kernel will sacrifice before the guest. The score is inherited at the fork. */
  expendable<T>(start: () => T): T {
    this.watch();
    this.setScore('1000');
    try {
      return start();
    } finally {
      this.setScore(this.ownScore);
    }
  }

  /** A process that only waits is no reason to keep looking. It is watched again once another, or none, is named. */
  overlook(pid: number | undefined): void {
    this.overlooked = pid;
    this.watch();
  }

  private watch(): void {
    const limit = this.limitBytes;
    if (limit !== undefined) this.timer ??= setInterval(() => this.enforce(limit / 1024), POLL_MS);
  }

  private setScore(score: string): void {
    try {
      writeFileSync(OOM_SCORE, score);
    } catch {
      // Some kernels refuse. They then choose by size, which also spares the guest.
    }
  }

  private enforce(limitKb: number): void {
    const pids = otherProcesses().filter((pid) => pid !== this.overlooked);
    if (pids.length === 0 && this.timer) {
      clearInterval(this.timer);
      this.timer = null;
    }
    const resident = pids.map((pid) => kilobytes(`/proc/${pid}/status`, /^Rss(?:Anon|Shmem):\s+(\d+)/gm));
    if (total(resident) <= limitKb) return;
    // The cheap figure counts a page once for each process that shares it.
    const shares = pids.map((pid) => kilobytes(`/proc/${pid}/smaps_rollup`, /^Pss_(?:Anon|Shmem):\s+(\d+)/gm));
    const largest = pids[shares.indexOf(Math.max(...shares))];
    if (total(shares) <= limitKb || largest === undefined) return;
    try {
      process.kill(largest, 'SIGKILL');
      this.killedHere++;
    } catch {
      // It ended by itself.
    }
  }
}

const total = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size, 0);
