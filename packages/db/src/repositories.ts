import { identityOf, parseAddress, RepositoryError } from '@warrant/git';
import { GitCredential, type RegisteredRepository, type RepositoryInput, RepoSettings, Rules } from '@warrant/protocol';
import { copyClosure } from './access.ts';
import { type Actor, requireMaintainer } from './accounts.ts';
import { changesBetween, withAct } from './acts.ts';
import type { Repository } from './generated/client.ts';
import { newId } from './ids.ts';
import { isClash, Refusal } from './refusal.ts';
import type { TeamScope } from './team-scope.ts';
import type { Vault } from './vault.ts';

const describe = ({
  id,
  name,
  address,
  credentialType,
  settings,
  rules,
  concurrency,
}: Repository): RegisteredRepository => ({
  id,
  name,
  address,
  credential: credentialType === 'https' || credentialType === 'ssh' ? credentialType : null,
  settings: RepoSettings.parse(settings),
  rules: Rules.parse(rules),
  concurrency: concurrency ?? undefined,
});

/** What an act may keep for good: someone may have put a password among the variables, so only their names. */
function recordable(repository: Omit<RepositoryInput, 'credential'> | null): object {
  if (!repository) return {};
  const { name, address, rules, concurrency, settings } = repository;
  return { name, address: identityOf(address), rules, concurrency, ...settings, env: Object.keys(settings.env) };
}

/** What is no address, such as a sample's name, stands for itself. */
export function spelling(repo: string): string {
  try {
    return identityOf(repo);
  } catch (error) {
    if (error instanceof RepositoryError) return repo;
    throw error;
  }
}

/** The name of a repository that is closed to the actor is found taken only by the database. */
export function refuseTaken(error: unknown): never {
  throw isClash(error) ? new Refusal('conflict', 'That name is taken. Choose another.') : error;
}

export class Repositories {
  constructor(
    private readonly scope: TeamScope,
    private readonly vault: Vault,
  ) {}

  async list(): Promise<RegisteredRepository[]> {
    return (await this.scope.prisma.repository.findMany({ orderBy: { name: 'asc' } })).map(describe);
  }

  /** By its name, or by any spelling of its address. */
  async find(repo: string): Promise<RegisteredRepository | null> {
    const row = await this.#row(repo);
    return row && describe(row);
  }

  async get(name: string): Promise<RegisteredRepository> {
    const found = await this.find(name);
    if (!found) throw new Refusal('not_found', `Your team has no repository named ${name}.`);
    return found;
  }

  /** One spelling for a name or an address. */
  async identify(repo: string): Promise<string> {
    return (await this.#row(repo))?.identity ?? spelling(repo);
  }

  /** For the worker alone: the credential is in the clear. */
  async access(identity: string): Promise<(RegisteredRepository & { secret: GitCredential | null }) | null> {
    const row = await this.scope.prisma.repository.findFirst({ where: { identity } });
    return (
      row && {
        ...describe(row),
        secret: row.credential ? GitCredential.parse(JSON.parse(this.vault.open(row.credential))) : null,
      }
    );
  }

  /** Registers a repository, or with `existing`, changes the one of that name. */
  async save(input: RepositoryInput, actor: Actor, existing?: string): Promise<RegisteredRepository> {
    requireMaintainer(actor, 'register or change a repository');
    const { prisma, teamId } = this.scope;
    const { name, address, credential, settings, rules } = input;
    const old = existing === undefined ? null : await this.get(existing);
    const identity = identityOf(address);
    const moved = old === null || identityOf(old.address) !== identity;
    if (moved && parseAddress(address).kind === 'path' && !actor.operator) {
      throw new Refusal('forbidden', 'Only an operator can register a path on the server. Give a git URL.');
    }
    const clash = await prisma.repository.findFirst({
      where: { OR: [{ name }, { identity }], NOT: { id: old?.id ?? '' } },
    });
    if (clash)
      throw new Refusal(
        'conflict',
        `${clash.name === name ? 'That name is taken by' : 'That address is registered as'} ${clash.name}.`,
      );
    // A credential is never sent to an address that it was not given for.
    const given = credential === undefined && moved ? null : credential;
    const sealed =
      given === undefined
        ? {}
        : { credential: given && this.vault.seal(JSON.stringify(given)), credentialType: given?.type ?? null };
    if (old && moved) await prisma.$transaction((tx) => copyClosure(tx, identityOf(old.address), identity));
    const data = { name, address, identity, settings, rules, concurrency: input.concurrency ?? null, ...sealed };
    const details = {
      ...changesBetween(recordable(old), recordable(input)),
      ...(given !== undefined && { credential: given?.type ?? null }),
    };
    const act = old
      ? { type: 'repository.changed', text: `Changed the repository ${name}` }
      : { type: 'repository.registered', text: `Registered the repository ${name}` };
    return describe(
      await withAct(this.scope, { ...act, by: actor, repo: identity, details }, (tx) =>
        old
          ? tx.repository.update({ where: { id: old.id }, data })
          : tx.repository.create({ data: { id: newId(), teamId, ...data } }),
      ).catch(refuseTaken),
    );
  }

  /** Its secrets and grants go with it. Its tasks stay. */
  async remove(name: string, actor: Actor): Promise<void> {
    requireMaintainer(actor, 'remove a repository');
    const found = await this.get(name);
    const repo = identityOf(found.address);
    const text = `Removed the repository ${found.name}, with its secrets and grants`;
    await withAct(this.scope, { type: 'repository.removed', by: actor, text, repo }, async (tx) => {
      await tx.grant.updateMany({ where: { repo, revokedAt: null }, data: { revokedAt: new Date() } });
      await tx.repository.deleteMany({ where: { id: found.id } });
    });
  }

  async #row(repo: string): Promise<Repository | null> {
    const name = repo.replaceAll('\0', '');
    const rows = await this.scope.prisma.repository.findMany({
      where: { OR: [{ name }, { identity: spelling(name) }] },
    });
    return rows.find((row) => row.name === name) ?? rows[0] ?? null;
  }
}
