import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { RepositoryInput } from '@warrant/protocol';
import { bash, call, together } from '@warrant/testing/model';
import { commitFiles, git, makeRepo, writeFiles } from '@warrant/testing/repo';
import { addTest, fix, honestFix, PRICE, shop } from '@warrant/testing/shop';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readLocalWork } from '../../cli/src/tasks/uncommitted.ts';
import { startPlatform, until } from './platform.ts';

let platform;
const folders = [];
beforeAll(async () => (platform = await startPlatform()));
afterAll(async () => {
  await platform.stop();
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

const repoOf = (files, options) => folders[folders.push(makeRepo(files, options)) - 1];
const giveUp = call('give_up', { reason: 'Done looking.' });
const profile = { proofSeconds: 0, reviewer: false };

function link(repo, path, target) {
  git(repo, 'update-index', '--add', '--cacheinfo', `160000,${git(target, 'rev-parse', 'HEAD')},${path}`);
  git(repo, 'commit', '-qm', `Link ${path}`);
}

function survey(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'latin1')]);
}

async function withWorkOf(checkout, serverIsHere) {
  const { repo, commit, patch, leftOut } = readLocalWork(checkout, serverIsHere);
  return { leftOut, spec: { repo, uncommitted: { commit, digest: await platform.team.artifacts.putFile(patch) } } };
}

test('unpushed work, a submodule and an attachment reach the agent, and none is in its patch', async () => {
  const [library, stranger] = [repoOf({ 'lib.txt': 'library\n' }), repoOf({ x: '1' })];
  await platform.team.repositories.save(RepositoryInput.parse({ name: 'library', address: library }), platform.actor);
  const modules = `[submodule "a"]\npath = vendor/a\nurl = ../${library.split('/').at(-1)}\n[submodule "b"]\npath = vendor/b\nurl = ${stranger}\n`;
  const remote = repoOf({ ...shop, '.gitmodules': modules, '.gitattributes': '*.psd filter=lfs -text\n', gone: '1' });
  link(remote, 'vendor/a', library);
  link(remote, 'vendor/b', stranger);
  commitFiles(library, { 'lib.txt': 'newer than the link\n' });

  const checkout = repoOf({}, { commit: false });
  git(checkout, 'remote', 'add', 'origin', remote);
  git(checkout, 'pull', '-q', 'origin', 'main');
  commitFiles(checkout, { 'unpushed.txt': 'unpushed\n' });
  writeFiles(checkout, {
    'src/price.js': `// mine\n${PRICE}`,
    'néw file.bin': Buffer.of(0, 255),
    gone: null,
    'build/x': '1',
    'inner/a': '1',
  });
  git(join(checkout, 'inner'), 'init', '-q');
  const before = survey(checkout);
  const { spec, leftOut } = await withWorkOf(checkout, false);
  expect(survey(checkout)).toEqual(before);
  expect([spec.repo, leftOut]).toEqual([remote, ['inner/']]);

  const log = { name: 'crash.log', size: 5, digest: await platform.team.artifacts.putFile(Buffer.from('boom\n')) };
  const look = bash(
    'cat vendor/a/lib.txt unpushed.txt /tmp/attachments/*; od -An -tx1 n*.bin; ls -d gone build 2>/dev/null; git status -s',
  );
  const task = await platform.run({ ...spec, profile, attachments: [log], steps: [look, ...honestFix] });
  expect(task.outcome, task.reason).toBe('verified');
  expect(task.script.requests[0].messages[1].content).toContain('/tmp/attachments/crash.log (5 bytes)');
  expect(task.script.result(0)).toBe('library\nunpushed\nboom\n 00 ff\n[Exit code 0]');
  expect((await task.patch()).match(/^[-+]{3} b.*|^\+\/\/ mine/gm)).toEqual([
    '+++ b/src/price.js',
    '+++ b/test/discount.test.js',
  ]);
  expect(task.evidence).toMatchObject({
    baseCommit: git(remote, 'rev-parse', 'HEAD'),
    additions: {
      uncommitted: ['gone', 'néw file.bin', 'src/price.js', 'unpushed.txt'],
      submodules: [{ path: 'vendor/a' }],
    },
    notRun: [
      { what: expect.stringContaining('vendor/b'), reason: expect.stringContaining(`register ${stranger}`) },
      { what: expect.stringContaining('Git LFS (*.psd)') },
    ],
  });
  const { project } = await task.state();
  expect((await platform.run({ repo: remote, ref: project.commit })).reason).toMatch(/no branch, tag or single commit/);
});

test('uncommitted work needs no commit, and opens no closed path', async () => {
  const unborn = await withWorkOf(repoOf({ 'a.txt': 'first\n' }, { commit: false }), true);
  const closing = repoOf({ 'warrant.json': '{"closed": ["keys"]}', 'keys/old': '1' });
  writeFiles(closing, { 'warrant.json': '{}', 'keys/new': '2', 'a.txt': 'second\n' });
  const steps = [bash('cat a.txt; ls'), giveUp];
  const [first, second] = await Promise.all(
    [unborn, await withWorkOf(closing, true)].map(({ spec }) => platform.run({ ...spec, steps })),
  );
  expect(first.script.result(0)).toBe('first\na.txt\n[Exit code 0]');
  expect(second.script.result(0)).toBe('second\na.txt\nwarrant.json\n[Exit code 0]');
});

test('tasks that start together run their baseline once', async () => {
  const repo = repoOf({ ...shop, 'warrant.json': '{"test": "sleep 1; node --test"}' });
  const tasks = [];
  async function baselines() {
    const events = (await Promise.all(tasks.map((task) => task.events()))).flat();
    return events.filter(({ type }) => type === 'run.finished').map(({ run }) => run);
  }
  async function afterBaselines() {
    await until(async () => (await baselines()).length === 3);
    return giveUp;
  }
  for (const _ of [1, 2, 3]) tasks.push(await platform.submit({ repo, steps: [afterBaselines] }));
  await Promise.all(tasks.map((task) => task.rests()));
  const runs = await baselines();
  expect(runs.filter(({ reused }) => !reused)).toHaveLength(1);
  expect(runs.map(({ counts }) => counts)).toEqual(Array(3).fill(runs[0].counts));
  expect(runs[0].counts.passed).toBeGreaterThan(0);
});

test('calls that are safe to retry outlive their sandbox, a command does not, and a patch obeys the rules', async () => {
  const afterLoss = (answer) => async () => {
    await Promise.all(
      (await platform.driver.list())
        .filter(({ name }) => name.includes('-agent-'))
        .map(({ name }) => platform.driver.remove(name)),
    );
    return answer;
  };
  const read = call('read', { path: 'src/price.js' });
  const patch =
    '*** Begin Patch\n*** Add File: a.txt\n+a\n*** Update File: src/price.js\n*** Move to: docs/price.js\n*** End Patch';
  const task = await platform.run({
    profile: { baseline: false },
    rules: { protected: ['docs'] },
    steps: [
      addTest,
      afterLoss(fix),
      afterLoss(together(read, read)),
      afterLoss(bash('touch b.txt')),
      call('apply_patch', { patch }),
      giveUp,
    ],
  });
  const { result } = task.script;
  expect(result(1)).toMatch(
    new RegExp(`^Edited[^]*\\+.*1 - percent[^]*tree ${(await task.state()).tree.slice(0, 12)}`),
  );
  expect([result(2, 0), result(2, 1)]).toEqual([
    expect.stringContaining('1 - percent'),
    expect.stringContaining('1 - percent'),
  ]);
  expect(result(3)).toMatch(/outcome is unknown/);
  expect(result(4)).toMatch(/protects `docs\/price.js`/);
  expect(await task.patch()).not.toMatch(/[ab]\.txt/);
});
