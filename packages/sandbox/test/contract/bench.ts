import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { git, makeRepo, type RepoFile } from '@warrant/testing/repo';
import type { TestDriver } from '@warrant/testing/sandbox';
import { expect } from 'vitest';
import type { Checkout, Command, Sandbox, SandboxSpec } from '../../src/index.ts';

let count = 0;
export const unique = (prefix: string) => `${prefix}-${++count}`;

/** What the contract's tests share: the driver under test, and what they made that must be cleared away. */
export class Bench {
  driver!: TestDriver;
  /** For tests that need no sandbox of their own. */
  shared!: Sandbox;
  private readonly repos: string[] = [];
  private readonly opened: Sandbox[] = [];

  spec(spec: Partial<SandboxSpec> = {}): SandboxSpec {
    return { name: unique('box'), task: 'task-1', epoch: 1, image: null, environment: null, ...spec };
  }

  async open(spec: Partial<SandboxSpec> = {}) {
    const sandbox = await this.driver.open(this.spec(spec));
    this.opened.push(sandbox);
    return sandbox;
  }

  repo(files: Record<string, RepoFile>) {
    const repo = makeRepo(files);
    this.repos.push(repo);
    return repo;
  }

  /** An environment that holds this checkout and nothing else. */
  async environmentOf(base: Checkout) {
    const environment = unique('environment');
    const builder = await this.open();
    await builder.checkout(base);
    await builder.saveEnvironment(environment);
    return environment;
  }

  async clear() {
    for (const repo of this.repos.splice(0)) rmSync(repo, { recursive: true });
    await Promise.all(this.opened.splice(0).map((sandbox) => sandbox.destroy()));
  }
}

export const run = (sandbox: Sandbox, script: string, options: Partial<Command> = {}) =>
  sandbox.run({ id: unique('call'), script, timeoutMs: 50_000, ...options });

/** The output of a script that must succeed. */
export async function sh(sandbox: Sandbox, script: string, options: Partial<Command> = {}) {
  const { ending, exitCode, head } = await run(sandbox, `set -e\n${script}`, options);
  expect({ ending, exitCode }, head).toEqual({ ending: 'exited', exitCode: 0 });
  return head.trimEnd();
}

export function headOf(repo: string) {
  const commit = git(repo, 'rev-parse', 'HEAD');
  const pack = execFileSync('git', ['pack-objects', '-q', '--revs', '--stdout'], { cwd: repo, input: `${commit}\n` });
  return { commit, branch: 'main', pack, shallow: [], tree: git(repo, 'rev-parse', 'HEAD^{tree}') };
}

/** Saves the workspace into the repository, and lists the tree's paths with each byte as one character. */
export async function save(sandbox: Sandbox, repo: string, since = headOf(repo).tree) {
  const saved = await sandbox.saveTree(since);
  if (saved.pack) execFileSync('git', ['index-pack', '--strict', '--stdin'], { cwd: repo, input: saved.pack });
  const listing = execFileSync('git', ['ls-tree', '-rz', '--name-only', saved.tree], { cwd: repo, encoding: 'latin1' });
  return { ...saved, paths: listing.split('\0').slice(0, -1) };
}
