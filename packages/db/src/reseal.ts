import { opensKeys, withConnection } from './dump.ts';
import { LEASE_MS } from './leases.ts';
import { Vault } from './vault.ts';

/** Each column that schema.prisma describes as sealed, with its table. */
export const SEALED_COLUMNS = [
  ['installation', 'signing_key'],
  ['installation', 'push_key'],
  ['providers', 'api_key'],
  ['repositories', 'credential'],
  ['secrets', 'value'],
  ['mcp_servers', 'sealed'],
  ['channels', 'address'],
  ['forges', 'sealed'],
  ['triggers', 'secret'],
  ['webhooks', 'sealed'],
] as const;

export interface Resealed {
  moved: number;
  /** Values that were stored under some third secret, and are left as they are. */
  unreadable: number;
}

function opened(vault: Vault, sealed: string): string | null {
  try {
    return vault.open(sealed);
  } catch {
    return null;
  }
}

/** Moves all that is sealed from one secret to another, or nothing. Once that is done, doing it again changes nothing. */
export function reseal(url: string, from: string, to: string): Promise<Resealed> {
  const [old, next] = [new Vault(from), new Vault(to)];
  return withConnection(url, async (client) => {
    await client.query(`BEGIN; LOCK ${SEALED_COLUMNS.map(([table]) => table).join(', ')} IN EXCLUSIVE MODE`);
    const workers = await client.query(
      `SELECT FROM workers WHERE seen_at > now() - interval '${LEASE_MS} milliseconds'`,
    );
    if (workers.rowCount) throw new Error('A worker is running. Stop every worker and web process first.');
    if (!(await opensKeys(client, from)) && !(await opensKeys(client, to)))
      throw new Error(
        "The secret does not open this database's keys. Set WARRANT_SECRET to the one that Warrant runs with.",
      );

    const result = { moved: 0, unreadable: 0 };
    for (const [table, column] of SEALED_COLUMNS) {
      const { rows } = await client.query<{ place: string; sealed: string }>(
        `SELECT ctid AS place, ${column} AS sealed FROM ${table} WHERE ${column} IS NOT NULL`,
      );
      for (const { place, sealed } of rows) {
        const text = opened(old, sealed);
        if (text !== null) {
          await client.query(`UPDATE ${table} SET ${column} = $1 WHERE ctid = $2`, [next.seal(text), place]);
          result.moved++;
        } else if (opened(next, sealed) === null) result.unreadable++;
      }
    }
    await client.query('COMMIT');
    return result;
  });
}
