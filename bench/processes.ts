import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const TICK_MS = 10;

/** Empty for a process that has just ended. */
function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/** The fields of `stat` that follow the program's name. */
const statOf = (pid: number): number[] => (read(pid, 'stat').split(') ').at(-1) ?? '').split(' ').map(Number);

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function descendantsOf(pid: number): number[] {
  const children = new Map<number | undefined, number[]>();
  for (const other of readdirSync('/proc').map(Number).filter(Boolean)) {
    const [, parent] = statOf(other);
    children.set(parent, [...(children.get(parent) ?? []), other]);
  }
  const below = (parent: number): number[] => (children.get(parent) ?? []).flatMap((child) => [child, ...below(child)]);
  return below(pid);
}

export const ownCpuMs = (pid: number): number => sum(statOf(pid).slice(11, 13)) * TICK_MS;

/** With all that it has started, whether running or ended. */
export const wholeCpuMs = (pid: number): number =>
  sum([pid, ...descendantsOf(pid)].flatMap((each) => statOf(each).slice(11, 15))) * TICK_MS;

/** Of every process and the kernel: a Docker engine and its containers are no descendants of ours. */
export function machineCpuMs(): number {
  const [user = 0, nice = 0, system = 0, , , interrupts = 0, deferred = 0] =
    readFileSync('/proc/stat', 'latin1').match(/\d+/g)?.map(Number) ?? [];
  return sum([user, nice, system, interrupts, deferred]) * TICK_MS;
}

const mebibytes = (text: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0) / 1024;

export const residentMiB = (pid: number): number => mebibytes(read(pid, 'status'), 'VmRSS');

/** Counts a shared page once among the processes that share it. */
export const shareMiB = (pid: number): number => mebibytes(read(pid, 'smaps_rollup'), 'Pss');

/** The process's highest resident size while `work` ran. */
export async function withPeak<T>(pid: number, work: () => Promise<T>): Promise<[T, number]> {
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const result = await work();
  return [result, mebibytes(read(pid, 'status'), 'VmHWM')];
}
