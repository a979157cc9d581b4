import type { Caller } from './platform.ts';

export interface KnownRepositories {
  /** Where each registered repository is, by its name. */
  registered: { name: string; address: string }[];
  /** Those names, and then what recent tasks were given. */
  suggested: string[];
}

export async function knownRepositories({ team }: Caller): Promise<KnownRepositories> {
  const [recent, repositories] = await Promise.all([team.tasks.list(), team.repositories.list()]);
  const used = recent.filter(({ replay }) => !replay).map(({ repo }) => repo);
  return {
    registered: repositories.map(({ name, address }) => ({ name, address })),
    suggested: [...new Set([...repositories.map(({ name }) => name), ...used])],
  };
}
