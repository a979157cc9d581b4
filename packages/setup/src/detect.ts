import { posix } from 'node:path';
import { type Files, quoted } from '@warrant/runners';
import { WORKSPACE } from '@warrant/sandbox/interface';
import { cargoInstalls } from './ecosystems/cargo.ts';
import { goInstalls } from './ecosystems/go.ts';
import { javascriptInstalls } from './ecosystems/javascript.ts';
import { mavenInstalls } from './ecosystems/maven.ts';
import { pythonInstalls } from './ecosystems/python.ts';
import type { Install } from './install.ts';
import { exposePrograms } from './programs.ts';
import { exported } from './shell.ts';
import { Tree } from './tree.ts';

export interface DetectedSetup {
  /** A bash script. It works the same with or without `env` and `path`. */
  command: string;
  /** For every command that runs after setup. */
  env: Record<string, string>;
  /** Folders to put in front of those commands' PATH. */
  path: string[];
  /** The manifests and lock files that it was read from. */
  from: string[];
}

const ECOSYSTEMS = [javascriptInstalls, pythonInstalls, goInstalls, cargoInstalls, mavenInstalls];

/** How to install a repository's dependencies so that its tests run with no network. Null if it declares none. */
export async function detectSetup(files: Files): Promise<DetectedSetup | null> {
  const tree = new Tree(files);
  const installs = (await Promise.all(ECOSYSTEMS.map((find) => find(tree)))).flat();
  if (installs.length === 0) return null;

  const programs = exposePrograms(installs);
  // A subshell each, so that one project's variables do not reach the next.
  const scripts = installs.map(scriptOf).map((lines) => (installs.length > 1 ? ['(', ...lines, ')'] : lines));
  return {
    command: ['set -eo pipefail', ...scripts.flat(), ...programs.script].join('\n'),
    env: Object.assign({}, programs.env, ...installs.map(({ env }) => env)),
    path: programs.path,
    from: [...new Set(installs.flatMap(({ from }) => from))].sort(),
  };
}

function scriptOf({ folder, script, programs }: Install): string[] {
  return [
    ...(folder ? [`cd ${quoted(posix.join(WORKSPACE, folder))}`] : []),
    ...(programs ? [`export PATH=${quoted(programs.bin)}:"$PATH"`, ...exported(programs.env)] : []),
    ...script,
  ];
}
