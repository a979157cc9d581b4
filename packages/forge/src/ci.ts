import { stripVTControlCharacters } from 'node:util';
import type { Ci, Job } from './interface.ts';

const MOST_LOG_CHARACTERS = 64_000;

export const isOwnStatus = (name: string): boolean => /^warrant(\/|$)/i.test(name);

export function ciOf(jobs: Job[]): Ci {
  const some = (state: Job['state']): boolean => jobs.some((job) => job.state === state);
  if (some('pending')) return { state: 'pending', jobs };
  if (some('failed') || some('cancelled')) return { state: 'failed', jobs };
  return { state: some('passed') ? 'passed' : 'none', jobs };
}

/** The end of a log as a terminal would have left it, without the time and the marks that a runner puts on each line. */
export function plainLog(log: string): string {
  const text = stripVTControlCharacters(log.replaceAll('\0', ''))
    .split(/\r*\n/)
    .map((line) => line.slice(line.lastIndexOf('\r') + 1).replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z (\d\d[OE][ +])?/, ''))
    .join('\n')
    .trim();
  if (text.length <= MOST_LOG_CHARACTERS) return text;
  const end = text.slice(-MOST_LOG_CHARACTERS);
  return end.slice(end.indexOf('\n') + 1);
}
