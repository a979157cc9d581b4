import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { identityOf } from '@warrant/git/identity';

export const MOST_OUTPUT_BYTES = 64_000_000;

type Variables = Record<string, string>;

export interface Remote {
  name: string;
  url: string;
}

export function sameRepository(a: string, b: string): boolean {
  try {
    return identityOf(a) === identityOf(b);
  } catch {
    return false;
  }
}

/** What git printed when it failed. */
export const complaintOf = (error: unknown): string =>
  (error instanceof Error && 'stderr' in error && String(error.stderr).trim()) || String(error);

/** A person's own git checkout. Commands run at its root. */
export class Checkout {
  private constructor(readonly root: string) {}

  /** Null if the folder is in none. */
  static around(folder: string): Checkout | null {
    const root = new Checkout(folder).ask('rev-parse', '--show-toplevel');
    return root ? new Checkout(root) : null;
  }

  run(args: string[], env: Variables = {}, input?: Uint8Array | string): Buffer {
    return execFileSync('git', ['-c', 'core.splitIndex=false', ...args], {
      cwd: this.root,
      env: { ...process.env, GIT_OPTIONAL_LOCKS: '0', ...env },
      input,
      stdio: 'pipe',
      maxBuffer: MOST_OUTPUT_BYTES,
    });
  }

  names(args: string[], env?: Variables): string[] {
    return this.run(args, env).toString().split('\0').slice(0, -1);
  }

  /** Empty if git has no answer. */
  ask(...args: string[]): string {
    try {
      return this.run(args).toString().trim();
    } catch {
      return '';
    }
  }

  /** The commit's whole id; empty if the ref names none. */
  commitOf(ref: string): string {
    return this.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  }

  /** The remote that `repo` names, or else the one that the branch follows, or else `origin`, or else any. */
  remoteFor(repo: string): Remote | undefined {
    const names = this.ask('remote').split('\n').filter(Boolean);
    const remotes = names.map((name) => ({ name, url: this.ask('config', `remote.${name}.url`) }));
    const followed = this.ask('config', `branch.${this.ask('branch', '--show-current')}.remote`);
    const named = (wanted: string): Remote | undefined => remotes.find(({ name }) => name === wanted);
    return remotes.find(({ url }) => sameRepository(url, repo)) ?? named(followed) ?? named('origin') ?? remotes[0];
  }

  /**
   * Stages everything in an index and an object folder of its own, so the checkout stays exactly as it is. `work` gets
   * the variables that point git at them, and the repositories inside this one, which are left out.
   */
  withAllStaged<Result>(work: (env: Variables, nested: string[]) => Result): Result {
    const scratch = mkdtempSync(join(tmpdir(), 'warrant-index-'));
    try {
      const own = (name: string): string => resolve(this.root, this.ask('rev-parse', '--git-path', name));
      const env = {
        GIT_INDEX_FILE: join(scratch, 'index'),
        GIT_OBJECT_DIRECTORY: join(scratch, 'objects'),
        GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(own('objects')),
      };
      mkdirSync(env.GIT_OBJECT_DIRECTORY);
      if (existsSync(own('index'))) cpSync(own('index'), env.GIT_INDEX_FILE, { preserveTimestamps: true });
      const untracked = this.names(['ls-files', '-z', '--others', '--exclude-standard']);
      const nested = untracked.filter((path) => path.endsWith('/'));
      this.run(['add', '--all', '--', '.', ...nested.map((path) => `:(exclude,literal)${path}`)], env);
      return work(env, nested);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
}
