import { isDeepStrictEqual } from 'node:util';
import type { Person } from '@warrant/protocol';
import { seal } from './chain.ts';
import type { Prisma, PrismaClient } from './generated/client.ts';
import { isClash } from './refusal.ts';
import type { TeamScope } from './team-scope.ts';

/** Something done to a team rather than in a task. Nothing in it may be a secret: it is kept for good. */
export interface Act {
  /** `noun.verb`, such as `secret.set`. */
  type: string;
  /** Null when nobody is signed in, or when Warrant itself acts. */
  by: Person | null;
  /** What the timeline shows beside the person's name, such as "Set the secret NPM_TOKEN". */
  text: string;
  /** The identity of the repository that it concerns. Only those who see that repository see the act. */
  repo?: string;
  task?: string;
  details?: Record<string, unknown>;
}

/** For an act's details: each field that differs, as it was and as it is. */
export function changesBetween(before: object, after: object): Record<string, { from: unknown; to: unknown }> {
  const [old, next] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const fields = [...new Set([...old.keys(), ...next.keys()])];
  const pairs = fields.map((field) => [field, { from: old.get(field) ?? null, to: next.get(field) ?? null }] as const);
  return Object.fromEntries(pairs.filter(([, { from, to }]) => !isDeepStrictEqual(from, to)));
}

/** What a team's first act is chained to. */
export const actsOrigin = (teamId: string): string => `acts:${teamId}`;

/** For use inside the transaction that makes the change, so that neither is stored without the other. Returns its number. */
export async function recordActIn(tx: Prisma.TransactionClient, teamId: string, { by, ...act }: Act): Promise<number> {
  // Writing the head locks it, which puts acts that arrive together in a row.
  const head = await tx.actHead.upsert({
    where: { teamId },
    create: { teamId, seq: 0, hash: actsOrigin(teamId) },
    update: { seq: { increment: 0 } },
  });
  const row = seal(head, { ...act, by: by && { id: by.id, name: by.name } }, new Date());
  await tx.act.createMany({ data: { teamId, ...row } });
  await tx.actHead.update({ where: { teamId }, data: { seq: row.seq, hash: row.hash } });
  return row.seq;
}

/** For code that runs before a team's scope is known, such as sign-in. */
export const recordAct = (prisma: PrismaClient, teamId: string, act: Act): Promise<void> =>
  withAct({ prisma, teamId }, act, async () => {});

/**
 * Makes a change and records it, or does neither. With a condition, such as a person's closed repositories, Prisma's
 * `upsert` reads and then inserts, so of two that arrive together one clashes. That one is made again, and finds the row.
 */
export function withAct<Result>(
  { prisma, teamId }: Pick<TeamScope, 'prisma' | 'teamId'>,
  act: Act,
  change: (tx: Prisma.TransactionClient) => Promise<Result>,
): Promise<Result> {
  const attempt = (): Promise<Result> =>
    prisma.$transaction(async (tx) => {
      const result = await change(tx);
      await recordActIn(tx, teamId, act);
      return result;
    });
  return attempt().catch((error: unknown) => (isClash(error) ? attempt() : Promise.reject(error)));
}

/** A team's administrative acts: one hash chain, linked as a task's log is. */
export class Acts {
  constructor(private readonly scope: TeamScope) {}

  record(act: Act): Promise<void> {
    return recordAct(this.scope.prisma, this.scope.teamId, act);
  }
}
