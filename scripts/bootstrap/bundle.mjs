// @ts-check
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { root } from './checkout.mjs';

/** @type {import('esbuild').Plugin} */
const rawText = {
  name: 'raw-text',
  setup(build) {
    build.onResolve({ filter: /^\..*\?raw$/ }, ({ path, resolveDir }) => ({
      path: relative(root, resolve(resolveDir, path.slice(0, -'?raw'.length))),
      namespace: 'raw',
    }));
    build.onLoad({ filter: /./, namespace: 'raw' }, ({ path }) => ({
      contents: readFileSync(resolve(root, path)),
      loader: 'text',
    }));
  },
};

/**
 * Warrant's messages are English, and zod's in every other language are half of its size.
 * @type {import('esbuild').Plugin}
 */
const englishZod = {
  name: 'english-zod',
  setup(build) {
    build.onLoad({ filter: /node_modules.zod.v4.locales.index\.js$/ }, () => ({
      contents: `export { default as en } from './en.js';`,
    }));
  },
};

/** What bundled CommonJS dependencies expect to find. */
const COMMONJS_GLOBALS = `import { createRequire as __createRequire } from 'node:module';
const require = __createRequire(import.meta.url);
globalThis.__dirname ??= import.meta.dirname;`;

/** Native accelerators that their packages try to load and do without. */
const OPTIONAL_NATIVE = ['*.node', 'cpu-features', 'pg-native', 'msgpackr-extract'];

/**
 * Makes one file that needs nothing but Node, and returns the project's files that went into it.
 * @param {string} entry
 * @param {string} outfile
 * @param {{ split?: boolean }} [options] `split` moves what is imported on demand to a folder of the file's name.
 */
export async function bundle(entry, outfile, { split = false } = {}) {
  const { build } = await import('esbuild');
  const esm = outfile.endsWith('.mjs');
  const name = basename(outfile, '.mjs');
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    ...(split
      ? {
          splitting: true,
          outdir: dirname(outfile),
          entryNames: name,
          chunkNames: `${name}/[name]-[hash]`,
          outExtension: { '.js': '.mjs' },
        }
      : { outfile }),
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    format: esm ? 'esm' : 'cjs',
    ...(esm && { banner: { js: COMMONJS_GLOBALS } }),
    external: OPTIONAL_NATIVE,
    // Its default entry is UMD, whose imports no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    plugins: [rawText, englishZod],
    metafile: true,
    write: false,
    logLevel: 'silent',
  });
  // Another instance may be starting from the old file. The new one comes after the parts that it imports.
  const main = resolve(root, outfile);
  for (const { path, contents } of outputFiles.toSorted((a, b) => Number(a.path === main) - Number(b.path === main))) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.draft`, contents, { mode: 0o644 });
    renameSync(`${path}.draft`, path);
  }
  if (split) {
    const folder = resolve(dirname(main), name);
    const parts = readdirSync(folder).map((part) => resolve(folder, part));
    for (const part of parts) if (!outputFiles.some(({ path }) => path === part)) rmSync(part);
  }
  return Object.keys(metafile.inputs)
    .filter((path) => !path.includes('node_modules/'))
    .map((path) => path.replace(/^raw:/, ''));
}
