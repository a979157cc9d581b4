import type { Obstacle } from '@warrant/db';
import type { TaskSummary } from '@warrant/protocol';
import { z } from 'zod';
import type { Caller } from './platform.ts';

export const QueuePlace = z.object({
  /** 1 for the team's next task. */
  position: z.int(),
  /** Null when a worker has room for it. */
  waitsFor: z.enum(['team', 'repository', 'slots', 'memory', 'cpu', 'disk', 'engine', 'worker']).nullable(),
});
export type QueuePlace = z.infer<typeof QueuePlace>;

/** `place` is null unless the task waits for its turn. */
export type PlacedTask = TaskSummary & { place: QueuePlace | null };

/** What keeps every worker from taking a task. Full slots free up by themselves, so they are named first. */
export function sharedObstacle(workers: { obstacle: Obstacle | null }[]): QueuePlace['waitsFor'] {
  const obstacles = workers.map(({ obstacle }) => obstacle);
  if (obstacles.includes(null)) return null;
  return obstacles.includes('slots') ? 'slots' : (obstacles[0] ?? 'worker');
}

export async function readPlaces({ team, db }: Caller): Promise<Map<string, QueuePlace>> {
  const [places, workers] = await Promise.all([team.places(), db.workers.alive()]);
  const obstacle = sharedObstacle(workers);
  return new Map([...places].map(([id, { position, limit }]) => [id, { position, waitsFor: limit ?? obstacle }]));
}

export async function withPlaces(caller: Caller, tasks: TaskSummary[]): Promise<PlacedTask[]> {
  const places = tasks.some(({ status }) => status === 'queued') ? await readPlaces(caller) : null;
  return tasks.map((task) => ({ ...task, place: (task.status === 'queued' && places?.get(task.id)) || null }));
}

export async function readTask(caller: Caller, id: string): Promise<PlacedTask> {
  const task = await caller.team.tasks.get(id);
  const places = task.status === 'queued' ? await readPlaces(caller) : null;
  return { ...task, place: places?.get(id) ?? null };
}
