import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const common = { testTimeout: 60_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000 } } };

/** These drive outside toolchains and servers. `npm test` runs them, and CI has no time to. */
const TOOLCHAINS = [
  'packages/setup/test/install.test.ts',
  'packages/runners/test/{compiled-runners,javascript-runners,maven,mutants}.test.ts',
  'apps/worker/test/applications.test.ts',
];
const hurried = process.env.CI && !process.env.WARRANT_SLOW_TESTS;
const NEVER = ['**/node_modules/**', '**/fixtures/**', ...(hurried ? TOOLCHAINS : [])];

/** These mock a module, the clock or the environment, so each needs a process of its own. */
const ISOLATED = [
  '{apps/web,apps/cli,packages/git,packages/sandbox}/test/**/*.test.ts',
  'apps/worker/test/{models,plugins}.test.ts',
];

/** Without a record of earlier runs, Vitest goes by a file's size. A short file of slow tests would then run last, and alone. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      /\/(apps\/(worker|cli)|packages\/(sandbox|setup))\/test\//.test(moduleId) ? 0 : 1;
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    globalSetup: ['packages/testing/src/servers-setup.ts'],
    // The tests start real servers and sandboxes, which need cores of their own.
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    projects: [
      { test: { ...common, name: 'isolated', include: ISOLATED, exclude: NEVER } },
      // The others load the product once in each process, and not once for each file.
      {
        test: {
          ...common,
          name: 'shared',
          isolate: false,
          include: ['{apps,packages}/*/test/**/*.test.ts'],
          exclude: [...NEVER, ...ISOLATED],
        },
      },
    ],
  },
});
