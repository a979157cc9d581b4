import { fuzzing } from '@warrant/testing/fuzz';
import { git, writeFiles } from '@warrant/testing/repo';
import { testDriver } from '@warrant/testing/sandbox';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Bench, headOf, save, sh } from './contract/bench.ts';

/** Few names, so that files, folders and links often take each other's places. `a.b` sorts between `a` and `a/`. */
const name = fc.constantFrom('a', 'a.b', 'b', 'é *', 'x.log', 'cache');
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `'${names.join('/')}'`);
const rule = fc.constantFrom('[!.]*', '*', 'b', '!*.log');
const made = (at) => `mkdir -p "$(dirname ${at})"`;

const change = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(path, fc.nat(3)).map(([at, text]) => `${made(at)}; echo ${text} > ${at}`) },
  { weight: 2, arbitrary: path.map((at) => `rm -rf ${at}`) },
  { weight: 2, arbitrary: fc.tuple(path, path).map(([from, to]) => `${made(to)}; mv -T ${from} ${to}`) },
  { weight: 1, arbitrary: fc.tuple(path, path).map(([from, to]) => `cp -aT ${from} ${to}`) },
  { weight: 1, arbitrary: fc.tuple(path, path).map(([from, to]) => `ln -T ${from} ${to}`) },
  { weight: 1, arbitrary: fc.tuple(name, path).map(([target, at]) => `ln -sT '${target}' ${at}`) },
  { weight: 1, arbitrary: path.map((at) => `chmod +x ${at}`) },
  { weight: 1, arbitrary: path.map((at) => `mkdir -p ${at}`) },
  {
    weight: 1,
    arbitrary: fc.tuple(path, rule).map(([at, text]) => `echo '${text}' > ${at}/.gitignore`),
  },
);
const steps = fc.array(fc.array(change, { minLength: 1, maxLength: 4 }), { minLength: 15, maxLength: 15 });

/** The base's files stay tracked whatever is ignored, and git reads every file afresh. */
const AS_GIT_SEES_IT =
  'export GIT_INDEX_FILE=/tmp/index; rm -f /tmp/index; git read-tree HEAD; git add --all 2>/dev/null; git write-tree';

test.skipIf(process.platform !== 'linux')('after any changes, a save gives the tree that git would', async () => {
  const bench = new Bench();
  bench.driver = await testDriver('bubblewrap');
  onTestFinished(() => bench.driver.cleanUp());
  const repo = bench.repo({ 'a/a/a': '0\n', 'a/b': '1\n', 'a/x.log': '2\n', 'a.b': '3\n', 'b/cache/a': '4\n' });
  writeFiles(repo, { '.gitignore': '*.log\ncache/\n' });
  git(repo, 'add', '.gitignore');
  git(repo, 'commit', '-m', 'Ignore some of what is tracked');
  const base = headOf(repo);
  const environment = await bench.environmentOf(base);

  const property = fc.asyncProperty(steps, async (all) => {
    const sandbox = await bench.open({ environment });
    let { tree } = await sandbox.saveTree(base.tree);
    for (const step of all) {
      await sh(sandbox, `{ ${step.join('; ')}; } 2>/dev/null || true`);
      ({ tree } = await save(sandbox, repo, tree));
      expect(tree, step.join('; ')).toBe(await sh(sandbox, AS_GIT_SEES_IT));
    }
    await sandbox.destroy();
  });
  // A case is fifteen steps in a sandbox of its own, and costs as much as a hundred of a parser's.
  const { seed, numRuns } = fuzzing(300);
  await fc
    .assert(property, { seed, numRuns: Math.ceil(numRuns / 100), endOnFailure: true })
    .finally(() => bench.clear());
});
