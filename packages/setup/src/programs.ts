import { posix } from 'node:path';
import { quoted } from '@warrant/runners';
import { WORKSPACE } from '@warrant/sandbox/interface';
import { type Install, type Programs, TOOLS } from './install.ts';
import { exported } from './shell.ts';

interface Exposure {
  script: string[];
  env: Record<string, string>;
  path: string[];
}

type Placed = Programs & { folder: string };

/** Puts each project's programs within reach of the commands that run after setup. */
export function exposePrograms(installs: Install[]): Exposure {
  const placed = installs.flatMap(({ folder, programs }) => (programs ? [{ ...programs, folder }] : []));
  const exposures = [...new Set(placed.map(({ family }) => family))].map((family): Exposure => {
    const members = placed.filter((each) => each.family === family);
    const [first] = members;
    const isOne = first && members.every(({ bin }) => bin === first.bin);
    return isOne ? { script: [], env: first.env, path: [first.bin] } : byFolder(family, members);
  });
  return {
    script: exposures.flatMap(({ script }) => script),
    env: Object.assign({}, ...exposures.map(({ env }) => env)),
    path: exposures.flatMap(({ path }) => path),
  };
}

/**
 * Two projects may need two versions of one program. Each name then leads to a script that picks by the folder it is
 * run in: the innermost project around it, or else the first.
 */
function byFolder(family: string, members: Placed[]): Exposure {
  const links = `${TOOLS}/${family}-by-folder`;
  const choose = ({ bin, env }: Placed): string => [`bin=${quoted(bin)}`, ...exported(env)].join('; ');
  const chooser = [
    '#!/bin/sh',
    'case $PWD/ in',
    ...members
      .toSorted((a, b) => b.folder.length - a.folder.length)
      .map((member) => `${quoted(posix.join(WORKSPACE, member.folder, '/'))}*) ${choose(member)} ;;`),
    ...members.slice(0, 1).map((member) => `*) ${choose(member)} ;;`),
    'esac',
    'PATH=$bin:$PATH exec "$bin/${0##*/}" "$@"',
  ];
  const programs = members.map(({ bin }) => `${quoted(bin)}/*`).join(' ');
  return {
    script: [
      `mkdir -p ${links}`,
      `echo ${quoted(chooser.join('\n'))} >${links}/.choose`,
      `chmod +x ${links}/.choose`,
      `for program in ${programs}; do ln -sf .choose "${links}/\${program##*/}"; done`,
    ],
    env: {},
    path: [links],
  };
}
