import type { QueuePlace } from '#server/places.ts';

const WAITS: Record<NonNullable<QueuePlace['waitsFor']>, string> = {
  team: 'your team is running as many tasks as its limit allows',
  repository: 'its repository is running as many tasks as its limit allows',
  slots: 'every worker is busy',
  memory: "the worker's machine is short of memory",
  cpu: "the worker's machine is under heavy load",
  disk: "the worker's disk is full",
  engine: "the worker's Docker engine does not answer",
  worker: 'no worker is running',
};

export function describePlace({ position, waitsFor }: QueuePlace): string {
  const place = position === 1 ? 'Next in the queue' : `Number ${position} in the queue`;
  return waitsFor ? `${place}: ${WAITS[waitsFor]}` : place;
}
