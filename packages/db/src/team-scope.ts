import type pg from 'pg';
import type { Prisma, PrismaClient } from './generated/client.ts';
import { outside, refuseHidden } from './repository-scope.ts';

/** The models whose rows belong to no team. Every other model has a `teamId`. */
export const INSTALLATION_WIDE: ReadonlySet<string> = new Set<Prisma.ModelName>([
  'Installation',
  'Worker',
  'User',
  'Team',
  'Login',
  'EmailLink',
  'Throttle',
]);

/** One team's view of the database. Nothing that holds only this can read or write another team's rows. */
export interface TeamScope {
  teamId: string;
  /** The identities of the repositories that are closed to whoever holds this. `prisma` leaves their rows out. */
  hidden: readonly string[];
  prisma: PrismaClient;
  /** For a statement on the hot path. Its `$1` is the team's id, and `values` start at `$2`. */
  sql<Row extends pg.QueryResultRow>(name: string, text: string, values: unknown[]): Promise<Row[]>;
}

interface Args {
  where?: { AND?: object | object[]; teamId?: string };
  data?: object | object[];
  create?: object;
  update?: object;
}

function confine(model: string, operation: string, args: Args, teamId: string, hidden: readonly string[]): Args {
  const own = (row: object): object => {
    if (hidden.length > 0) refuseHidden(model, row, hidden);
    return { ...row, teamId };
  };
  const confined = { ...args };
  if (!operation.startsWith('create')) {
    // Even an empty condition would turn an `upsert` from one statement into a read and an insert.
    const open = hidden.length > 0 && outside(model, hidden);
    const seen = open && { AND: [args.where?.AND ?? [], open].flat() };
    confined.where = { ...args.where, ...seen, teamId };
  }
  if (args.data) confined.data = Array.isArray(args.data) ? args.data.map(own) : own(args.data);
  if (args.create) confined.create = own(args.create);
  if (args.update) confined.update = own(args.update);
  return confined;
}

/**
 * The one place that keeps teams apart, and people out of the repositories that are closed to them. Rows under a task
 * also reference it by team and id together.
 */
export function scopeTo(
  teamId: string,
  prisma: PrismaClient,
  pool: pg.Pool,
  hidden: readonly string[] = [],
): TeamScope {
  const scoped = prisma.$extends({
    query: {
      $allOperations({ model, operation, args, query }) {
        if (!model || INSTALLATION_WIDE.has(model)) throw new Error(`${model ?? 'Raw SQL'} is outside a team's scope.`);
        return query(confine(model, operation, args, teamId, hidden));
      },
    },
  });
  return {
    teamId,
    hidden,
    // The extension changes no type, but Prisma cannot say so.
    prisma: scoped as unknown as PrismaClient,
    async sql<Row extends pg.QueryResultRow>(name: string, text: string, values: unknown[]): Promise<Row[]> {
      if (!/team_id = \$1\b/.test(text)) throw new Error(`The statement ${name} does not name its team.`);
      return (await pool.query<Row>({ name, text, values: [teamId, ...values] })).rows;
    },
  };
}

/** For `sql`: a condition that leaves out closed repositories. Pass `scope.hidden` as `parameter`, such as `$2`. */
export const visible = (identityColumn: string, parameter: string): string =>
  `(${identityColumn} IS NULL OR ${identityColumn} <> ALL(${parameter}::text[]))`;
