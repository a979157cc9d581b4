import type pg from 'pg';
import { LEASE_MS } from './leases.ts';

/** Why a worker is taking no new task. */
export type Obstacle = 'slots' | 'memory' | 'cpu' | 'disk' | 'engine';

export interface WorkerSummary {
  id: string;
  driver: string;
  obstacle: Obstacle | null;
}

/** Which workers are up, and whether they have room. */
export class Workers {
  constructor(private readonly pool: pg.Pool) {}

  async beat({ id, driver, obstacle }: WorkerSummary): Promise<void> {
    await this.pool.query(
      `WITH gone AS (DELETE FROM workers WHERE seen_at < now() - interval '1 hour' AND id <> $1)
       INSERT INTO workers (id, driver, obstacle, seen_at) VALUES ($1, $2, $3, now())
       ON CONFLICT (id) DO UPDATE SET seen_at = now(), obstacle = $3`,
      [id, driver, obstacle],
    );
  }

  async leave(id: string): Promise<void> {
    await this.pool.query('DELETE FROM workers WHERE id = $1', [id]);
  }

  async alive(): Promise<WorkerSummary[]> {
    const { rows } = await this.pool.query<WorkerSummary>(
      `SELECT id, driver, obstacle FROM workers WHERE seen_at > now() - interval '${LEASE_MS} milliseconds'`,
    );
    return rows;
  }
}
