import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ensure } from '../../../scripts/bootstrap/index.mjs';
import { Stamps } from '../../../scripts/bootstrap/stamps.mjs';
import { TARGETS } from '../../../scripts/bootstrap/targets.mjs';
import { ROOT } from './instance.ts';

let folder, stamps;
const put = (name, text) => writeFileSync(join(folder, name), text);
const target = (during = () => {}) => ({
  output: 'built',
  inputs: () => ['source'],
  async make() {
    put('built', '');
    during();
    return ['imported'];
  },
});

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'warrant-bootstrap-'));
  stamps = new Stamps(folder);
  for (const name of ['source', 'imported', 'unrelated']) put(name, 'one');
});
afterEach(() => {
  vi.useRealTimers();
  rmSync(folder, { recursive: true });
});

test('a target stays fresh when a file is only touched, or is not one that it read', async () => {
  await stamps.make('a', target());
  utimesSync(join(folder, 'source'), 1, 1);
  put('unrelated', 'two');
  expect(stamps.isFresh('a', target())).toBe(true);
});

test.each([
  ['an input changes', () => put('source', 'two')],
  ['a file that it imported changes', () => put('imported', 'two')],
  ['its output is deleted', () => rmSync(join(folder, 'built'))],
  [
    'an input changes while it is made',
    () =>
      stamps.make(
        'a',
        target(() => put('source', 'two')),
      ),
  ],
  [
    'making it fails',
    () =>
      stamps
        .make(
          'a',
          target(() => rmSync(join(folder, 'absent'))),
        )
        .catch(() => {}),
  ],
])('a target is stale after %s', async (_, change) => {
  await stamps.make('a', target());
  await Promise.resolve(change());
  expect(stamps.isFresh('a', target())).toBe(false);
});

test('a target whose files had settled is stale once one is replaced, though its size and date are kept', async () => {
  utimesSync(join(folder, 'imported'), 1, 1);
  await stamps.make('a', target());
  vi.setSystemTime(Date.now() + 60_000);
  expect(stamps.isFresh('a', target())).toBe(true);
  expect(existsSync(join(stamps.folder, 'a.matched'))).toBe(true);
  put('next', 'two');
  utimesSync(join(folder, 'next'), 1, 1);
  renameSync(join(folder, 'next'), join(folder, 'imported'));
  expect(stamps.isFresh('a', target())).toBe(false);
});

test('what every command loads holds only the libraries that a request to the server needs', async () => {
  await ensure(['cli']);
  const files = new Set([join(ROOT, 'dist/cli.mjs')]);
  const libraries = new Set();
  for (const file of files) {
    const code = readFileSync(file, 'utf8');
    for (const [, path] of code.matchAll(/^(?:import|\} from)[^"\n]*"(\.[^"]+)";$/gm))
      files.add(join(dirname(file), path));
    for (const [, name] of code.matchAll(/^\/\/ node_modules\/([^/]+)/gm)) libraries.add(name);
  }
  expect(libraries).toEqual(new Set(['commander', 'eventsource-parser', 'zod']));
});

test("the web app's build depends on the packages that it uses and not on the worker", () => {
  const inputs = TARGETS.web.inputs();
  expect(inputs).toContain('packages/protocol/src/fold.ts');
  expect(inputs.filter((path) => /^(apps\/worker|packages\/harness)/.test(path))).toEqual([]);
});

test('builds take turns, also after one was killed while it held the lock', async () => {
  const holding = (work) =>
    promisify(execFile)(
      process.execPath,
      [
        '--input-type=module',
        '--eval',
        `import { appendFileSync } from 'node:fs';
         import { setTimeout } from 'node:timers/promises';
         import { withLock } from ${JSON.stringify(join(ROOT, 'scripts/bootstrap/lock.mjs'))};
         await withLock('lock', () => {}, async () => { ${work} });`,
      ],
      { cwd: folder },
    );
  await expect(holding('process.kill(process.pid, 9)')).rejects.toMatchObject({ signal: 'SIGKILL' });
  const turn = `appendFileSync('turns', '('); await setTimeout(100); appendFileSync('turns', ')');`;
  await Promise.all([holding(turn), holding(turn), holding(turn), holding(turn)]);
  expect(readFileSync(join(folder, 'turns'), 'utf8')).toBe('()()()()');
});
