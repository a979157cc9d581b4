import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parseAddress } from '@warrant/git/address';
import { describeSize, listed, MOST_UPLOAD_BYTES, NO_COMMIT } from '@warrant/protocol';
import { messageOf } from '../terminal.ts';
import { Checkout, MOST_OUTPUT_BYTES } from './checkout.ts';

const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export interface LocalWork {
  /** What to tell the server to fetch. */
  repo: string;
  commit: string;
  /** Gzipped; null if the checkout equals the commit. */
  patch: Buffer | null;
  paths: string[];
  /** Submodules with changes, and repositories inside this one. */
  leftOut: string[];
}

/** Commits that were never pushed travel in the patch. */
function lastPushed(checkout: Checkout, head: string, remote: string): string {
  const unpushed = checkout.ask('rev-list', '--boundary', head, '--not', `--remotes=${remote}`);
  return /^-(\w+)/m.exec(unpushed)?.[1] ?? head;
}

function difference(checkout: Checkout, from: string): Pick<LocalWork, 'patch' | 'paths' | 'leftOut'> {
  try {
    return checkout.withAllStaged((env, nested) => {
      const diff = ['diff-index', '--cached', '--no-renames', '--ignore-submodules=all', from];
      const paths = checkout.names([...diff, '-z', '--name-only'], env);
      const rows = checkout.run(['diff-index', '-z', '--no-renames', '--ignore-submodules=none', from], env).toString();
      const submodules = Array.from(
        rows.matchAll(/:(?:160000 \d+|\d+ 160000) \w+ \w+ \w\0(.*?)\0/gs),
        ([, path = '']) => path,
      );
      const patch = paths.length > 0 ? gzipSync(checkout.run([...diff, '--patch', '--binary'], env)) : null;
      return { patch, paths, leftOut: [...submodules, ...nested] };
    });
  } catch (error) {
    const tooLarge = error instanceof Error && 'code' in error && error.code === 'ENOBUFS';
    const why = tooLarge
      ? `it is over ${describeSize(MOST_OUTPUT_BYTES)}. Commit or ignore the large files.`
      : messageOf(error);
    throw new Error(`The uncommitted work could not be read: ${why}`, { cause: error });
  }
}

/**
 * The work in the checkout that `repo` names, or else in the working folder. A server on another machine cannot read
 * that checkout, so it is sent to the checkout's remote instead.
 */
export function readLocalWork(repo: string, serverIsHere: boolean): LocalWork {
  const isFolder = isAbsolute(repo) && existsSync(repo);
  const folder = isFolder ? repo : process.cwd();
  const checkout = Checkout.around(folder);
  if (!checkout)
    throw new Error(
      `--dirty needs a git checkout, and ${folder} is in none. Run it in yours, or give its path as --repo.`,
    );
  const remote = isFolder && serverIsHere ? undefined : checkout.remoteFor(repo);
  const head = checkout.ask('rev-parse', '--verify', 'HEAD');
  const commit = head && remote ? lastPushed(checkout, head, remote.name) : head;
  const work = difference(checkout, commit || EMPTY_TREE);
  if (work.patch && work.patch.length > MOST_UPLOAD_BYTES) {
    throw new Error(
      `The uncommitted work is ${describeSize(work.patch.length)} compressed, and the limit is ${describeSize(MOST_UPLOAD_BYTES)}. Commit and push, or ignore, the large files among: ${listed(work.paths, 10)}.`,
    );
  }
  const address = remote ? parseAddress(remote.url).display : checkout.root;
  return { ...work, repo: isFolder ? address : repo, commit: commit || NO_COMMIT };
}
