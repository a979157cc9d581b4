// @ts-check
import { bundle } from './bundle.mjs';
import { run, sourcesIn, withWorkspaces } from './checkout.mjs';
import { buildGuest } from './guest.mjs';
import { buildWeb } from './web.mjs';

/** @typedef {import('./stamps.mjs').Target} Target */

/** @param {string[]} paths */
const inputs = (...paths) => ['package-lock.json', ...paths].flatMap(sourcesIn);

/**
 * @param {string} what
 * @param {string} entry
 * @param {string} output
 * @param {Parameters<typeof bundle>[2]} [options]
 * @returns {Target}
 */
const program = (what, entry, output, options) => ({
  doing: `Building ${what}`,
  output,
  inputs: () => inputs('tsconfig.json', 'scripts/bootstrap/bundle.mjs'),
  make: () => bundle(entry, output, options),
});

// These override an environment or an npm configuration that would leave the build tools out or put them elsewhere.
const WHOLE_LOCAL_INSTALL = ['--include=dev', '--include=optional', '--global=false', '--dry-run=false'];

/** @satisfies {Record<string, Target>} */
export const TARGETS = {
  dependencies: {
    doing: 'Installing dependencies',
    output: 'node_modules/esbuild',
    inputs: () => inputs(),
    // No dependency needs its install script, and Prisma's would download an engine that is never used.
    make: () =>
      run('npm', ['install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund', ...WHOLE_LOCAL_INSTALL], {
        npm_config_loglevel: 'error',
      }),
  },
  client: {
    doing: 'Generating the database client',
    output: 'packages/db/src/generated',
    inputs: () => inputs('prisma/schema.prisma'),
    // Generating does not run the schema engine, but downloads it unless this names some program.
    make: () =>
      run(process.execPath, ['node_modules/prisma/build/index.js', 'generate'], {
        PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
        CHECKPOINT_DISABLE: '1',
      }),
  },
  cli: program('the command line', 'apps/cli/src/main.ts', 'dist/cli.mjs', { split: true }),
  guest: {
    doing: 'Building the sandbox guest',
    output: 'dist/guest.cjs',
    inputs: () => inputs('tsconfig.json', 'scripts/bootstrap/bundle.mjs', 'scripts/bootstrap/guest.mjs'),
    make: buildGuest,
  },
  worker: program('the worker', 'apps/worker/src/main.ts', 'dist/worker.mjs'),
  plugins: program('the host for plugins', 'apps/worker/src/plugins/host-main.ts', 'dist/plugin-host.mjs'),
  web: {
    doing: 'Building the web app',
    output: 'dist/web',
    inputs: () => inputs('tsconfig.json', 'scripts/bootstrap/web.mjs', ...withWorkspaces('apps/web')),
    make: buildWeb,
  },
};
