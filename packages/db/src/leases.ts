import { TeamSettings } from '@warrant/protocol';
import type pg from 'pg';

/** Short enough that a dead worker's task runs again within ten seconds. */
export const LEASE_MS = 6000;

export interface Lease {
  task: string;
  teamId: string;
  /** Rises each time the lease is taken. The log and the sandbox refuse any lower one. */
  epoch: number;
  inboxCount: number;
}

export class LeaseLost extends Error {
  constructor({ task, epoch }: Lease) {
    super(`Another worker has taken task ${task} since epoch ${epoch}.`);
  }
}

export const LEASE = 'id AS task, team_id AS "teamId", lease_epoch AS epoch, inbox_count AS "inboxCount"';
export const FREE = '(lease_until IS NULL OR lease_until < now())';
export const UNTIL = `now() + interval '${LEASE_MS} milliseconds'`;

/** Scheduling, which spans teams and touches no task's content. All times are the database's. */
export class Leases {
  constructor(private readonly pool: pg.Pool) {}

  /** A lease that holds no slot, for logging input. Null if the task needs no worker, or has one. */
  async take(task: string, worker: string): Promise<Lease | null> {
    const { rows } = await this.pool.query<Lease>(
      `UPDATE tasks SET lease_epoch = lease_epoch + 1, lease_owner = $2, lease_until = ${UNTIL}, lease_works = false
       WHERE id = $1 AND due AND ${FREE} RETURNING ${LEASE}`,
      [task, worker],
    );
    return rows[0] ?? null;
  }

  /** Returns those that are still held. */
  async renew(leases: Lease[]): Promise<Lease[]> {
    if (leases.length === 0) return [];
    const { rows } = await this.pool.query<Lease>(
      `UPDATE tasks SET lease_until = ${UNTIL} FROM unnest($1::text[], $2::int[]) AS held (held_id, held_epoch)
       WHERE id = held_id AND lease_epoch = held_epoch AND lease_owner IS NOT NULL RETURNING ${LEASE}`,
      [leases.map(({ task }) => task), leases.map(({ epoch }) => epoch)],
    );
    return rows;
  }

  /** Says whether input came in at the last moment. */
  async release({ task, epoch }: Lease): Promise<{ hasUnread: boolean }> {
    const { rows } = await this.pool.query<{ hasUnread: boolean }>(
      `UPDATE tasks SET lease_owner = NULL, lease_until = NULL WHERE id = $1 AND lease_epoch = $2
       RETURNING inbox_count > inbox_read AS "hasUnread"`,
      [task, epoch],
    );
    return rows[0] ?? { hasUnread: false };
  }

  /** Tasks with input that no worker is about to read. */
  async withUnread(): Promise<string[]> {
    const { rows } = await this.pool.query<{ id: string }>(
      `SELECT id FROM tasks WHERE due AND inbox_count > inbox_read AND ${FREE} LIMIT 100`,
    );
    return rows.map(({ id }) => id);
  }

  /** Pending approvals that have waited longer than their team allows. */
  async overdueApprovals(): Promise<{ id: string; teamId: string; minutes: number }[]> {
    const { rows } = await this.pool.query<{ id: string; teamId: string; minutes: number }>(
      `SELECT id, team_id AS "teamId", minutes FROM approvals LEFT JOIN team_settings USING (team_id),
         LATERAL coalesce((settings ->> 'expireMinutes')::float8, $1) AS minutes
       WHERE status = 'pending' AND created_at < now() - minutes * interval '1 minute' LIMIT 100`,
      [TeamSettings.parse({}).expireMinutes],
    );
    return rows;
  }

  /** Those of these tasks that no worker holds, and that none will take before someone acts. */
  async resting(tasks: string[]): Promise<Set<string>> {
    const { rows } = await this.pool.query<{ id: string }>(
      `SELECT id FROM tasks WHERE id = ANY($1) AND NOT due AND ${FREE}`,
      [tasks],
    );
    return new Set(rows.map(({ id }) => id));
  }

  /** The current epoch of each of these tasks that has not ended, or that a worker holds. */
  async living(tasks: string[]): Promise<Map<string, number>> {
    const { rows } = await this.pool.query<Lease>(
      `SELECT ${LEASE} FROM tasks WHERE id = ANY($1) AND (status <> 'ended' OR due OR NOT ${FREE})`,
      [tasks],
    );
    return new Map(rows.map(({ task, epoch }) => [task, epoch]));
  }
}
