import { execFileSync } from 'node:child_process';
import { git, writeFiles } from '@warrant/testing/repo';
import { expect, it } from 'vitest';
import { PRIVATE_GIT, WRITTEN } from '../../src/layout.ts';
import { type Bench, headOf, save, sh } from './bench.ts';

/** Enough that a save looks only where the overlay was written. Folders hold the same names, with other contents. */
const FILES = Object.fromEntries(
  ['a', 'b', 'c'].flatMap((top) =>
    ['x', 'y'].flatMap((sub) => Array.from({ length: 130 }, (_, n) => [`${top}/${sub}/${n}`, `${top}${sub}${n}`])),
  ),
);

const CHANGES = [
  'printf ax9 > a/x/1; rm a/x/2; chmod +x a/x/3; echo new > "a/x/*"; echo log > a/x/run.log',
  'printf ax8 > a/x/1; rm "a/x/*"',
  'mkdir -p made/deep logs; echo 1 > made/deep/1; echo 2 > made/é; echo log > made/run.log; echo log > logs/run.log',
  'echo 3 > made/deep/1; rm made/é; ln -s ../nowhere made/link; mkfifo made/pipe; head -c 70000 /dev/zero > made/big',
  'rm a/x/4; mkdir a/x/4; echo inside > a/x/4/file; rm -r made/deep; echo flat > made/deep',
  'rm b/y/kept.log',
  'echo back > b/y/kept.log',
  'echo "!*.log" > logs/.gitignore',
  'rm -r made logs b/y/kept.log; echo "*.bak" >> .gitignore',
  'ln -s a .gitmodules',
  'rm .gitmodules; ln b/x/1 b/x/link; echo through >> b/x/link',
  'mv a/y swapped; mv b/y a/y; mv swapped b/y',
  'rm -r c/x; mkdir c/x; echo only > c/x/0',
  'mv c old; mkdir c; mv old/y c/y; rm -r old; echo "*.tmp" > .gitignore',
  'mv c/y /tmp/away',
  'rm -r b/x; ln -s ../a/x b/x',
  'mkdir -p new/deep; echo 1 > new/deep/file; git init -q new/inner; echo 2 > new/inner/file',
  'echo 3 >> new/deep/file; printf odd > "$(printf "a/x/\\377")"',
];

/** The tree that git makes of the workspace when it reads every file, with the inner repository as a plain folder. */
const READ_EVERY_FILE = `rm -rf /tmp/index /tmp/inner; [ ! -d new/inner/.git ] || mv new/inner/.git /tmp/inner
  export GIT_INDEX_FILE=/tmp/index; git add --all -- ':!.gitmodules'; git add -f b/y/kept.log 2>/dev/null || true; git write-tree
  [ ! -d /tmp/inner ] || mv /tmp/inner new/inner/.git`;

export function largeTrees(bench: Bench) {
  it('saves and restores every kind of change, though it looks at few of the files', async () => {
    const repo = bench.repo({ ...FILES, 'b/y/kept.log': 'tracked, though ignored' });
    writeFiles(repo, { '.gitignore': '*.log\n' });
    git(repo, 'add', '.gitignore');
    git(repo, 'commit', '-m', 'Ignore logs');
    const base = headOf(repo);
    const environment = await bench.environmentOf(base);

    const agent = await bench.open({ environment });
    let { tree } = await agent.saveTree(base.tree);
    const indexes = new Set<string>();
    for (const change of CHANGES) {
      await sh(agent, change);
      ({ tree } = await save(agent, repo, tree));
      expect(tree, change).toBe(await sh(agent, READ_EVERY_FILE));
      indexes.add(await sh(agent, `stat -c '%i %z' ${PRIVATE_GIT}/index`));
      // The changes before this one are plain, and an overlay lets the guest save them without git's index.
      if (change === 'echo back > b/y/kept.log' && (await sh(agent, `ls ${WRITTEN} || true`)).includes('made'))
        expect(indexes.size).toBe(1);
    }

    const verifier = await bench.open({ environment });
    const input = `${tree}\n^${git(repo, 'rev-parse', 'HEAD')}\n`;
    await verifier.restoreTree(
      tree,
      execFileSync('git', ['pack-objects', '-q', '--revs', '--stdout'], { cwd: repo, input }),
    );
    expect(await sh(verifier, READ_EVERY_FILE)).toBe(tree);
    await sh(verifier, 'touch stray; echo edited > a/x/5');
    await verifier.restoreTree(tree, null);
    expect(await sh(verifier, READ_EVERY_FILE)).toBe(tree);
  });
}
