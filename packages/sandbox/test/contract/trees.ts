import { commitFiles, git, type RepoFile } from '@warrant/testing/repo';
import { expect, it } from 'vitest';
import { type Bench, headOf, save, sh } from './bench.ts';

export function trees(bench: Bench) {
  async function start(files: Record<string, RepoFile>) {
    const repo = bench.repo(files);
    const base = headOf(repo);
    await bench.shared.checkout(base);
    return { repo, base, sandbox: bench.shared };
  }

  it('checks out a clean repository on its branch, in which the agent can commit', async () => {
    const { repo, sandbox } = await start({ 'a.txt': 'one\n' });
    commitFiles(repo, { 'a.txt': 'two\n' });
    const base = headOf(repo);
    await sandbox.checkout({ ...base, branch: 'fix/ünï', shallow: [base.commit] });
    expect(await sh(sandbox, 'git status -sb; git log --format=%H')).toBe(`## fix/ünï\n${base.commit}`);
    await sh(sandbox, 'git commit -q --allow-empty -m Empty');
    expect(await sandbox.saveTree(base.tree)).toEqual({ tree: base.tree, pack: null });
    await expect(sandbox.checkout({ ...base, branch: '../out' })).rejects.toThrow('not a branch name');
  });

  it('starts from a commit with no files', async () => {
    const { repo, sandbox } = await start({});
    await sh(sandbox, 'echo new > first');
    expect((await save(sandbox, repo)).paths).toEqual(['first']);
  });

  it('carries modes, links and names to another sandbox, byte for byte whatever the attributes say', async () => {
    const attributes = '* text=auto eol=crlf ident filter=missing\n*.wide working-tree-encoding=UTF-16\n';
    const { repo, base, sandbox } = await start({ gone: 'x', 'folder/x': 'x', 'lf.txt': '$Id$\n' });
    await sandbox.write('.gitattributes', Buffer.from(attributes));
    await sh(
      sandbox,
      String.raw`
      rm -r gone folder; mkdir other; echo x > other/x; ln -s other folder; printf 'a\r\nb\n$Id$' > mixed; chmod +x mixed
      printf odd > a.wide; echo x > $'bad\xff name\n'`,
    );
    const saved = await save(sandbox, repo);
    expect(saved.paths).toEqual(['.gitattributes', 'a.wide', 'bad\xff name\n', 'folder', 'lf.txt', 'mixed', 'other/x']);
    expect(git(repo, 'cat-file', 'blob', `${saved.tree}:mixed`)).toBe('a\r\nb\n$Id$');

    const other = await bench.open();
    await other.checkout(base);
    await other.restoreTree(saved.tree, saved.pack);
    const describe = 'find . -path ./.git -prune -o -printf "%p %y %m %l\n" -type f -exec cksum {} + | sort';
    expect(await sh(other, describe)).toBe(await sh(sandbox, describe));
  });

  it('packs only what is new since the last tree', async () => {
    const { repo, sandbox } = await start({ a: 'a' });
    await sh(sandbox, 'head -c 200000 /dev/urandom > big');
    const first = await save(sandbox, repo);
    expect(await sandbox.saveTree(first.tree)).toEqual({ tree: first.tree, pack: null });
    await sh(sandbox, 'printf b > a');
    const second = await save(sandbox, repo, first.tree);
    expect(second.pack?.length).toBeLessThan(1000);
    expect(git(repo, 'cat-file', 'blob', `${second.tree}:a`)).toBe('b');
    expect((await sandbox.saveTree('1'.repeat(40))).pack?.length).toBeGreaterThan(200_000);
  });

  it('restores an earlier tree after a hard reset and the loss of .git', async () => {
    const { repo, sandbox } = await start({ a: 'base' });
    await sh(sandbox, 'echo work > a');
    const { tree } = await save(sandbox, repo);
    await sh(sandbox, 'git reset -q --hard; git gc -q --prune=now; rm -rf .git; mkdir -p x/y; touch x/y/z');
    expect((await save(sandbox, repo)).paths).toEqual(['a', 'x/y/z']);
    await sh(sandbox, 'mkdir -p stray/deep; touch stray/deep/file; echo hidden > .gitignore; touch hidden');
    await sandbox.restoreTree(tree, null);
    expect(await sh(sandbox, 'ls -A; cat a')).toBe('a\nwork');
  });

  it('keeps the files of repositories inside the workspace', async () => {
    const { repo, sandbox } = await start({ '.gitignore': '*.log\n' });
    await sh(sandbox, 'for r in lib lib/inner bare; do git init -q $r; done; touch lib/a lib/a.log lib/inner/b');
    expect((await save(sandbox, repo)).paths).toEqual(['.gitignore', 'lib/a', 'lib/inner/b']);
    await sh(sandbox, 'rm -rf lib bare');
  });

  it('leaves ignored files out, unless the base tracks them', async () => {
    const { repo, sandbox } = await start({ '.gitignore': '*.gen\n', 'kept.gen': 'old' });
    await sh(sandbox, 'rm kept.gen; touch new.gen build.out');
    expect((await save(sandbox, repo)).paths).toEqual(['.gitignore', 'build.out']);
    await sh(sandbox, 'echo back > kept.gen; echo "*.out" >> .gitignore');
    expect((await save(sandbox, repo)).paths).toEqual(['.gitignore', 'kept.gen']);
  });

  it('keeps a submodule’s commit, and names what it had to leave out', async () => {
    const repo = bench.repo({ a: 'a' });
    git(repo, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},module`);
    git(repo, 'commit', '-qm', 'Add a submodule');
    const base = headOf(repo);
    await bench.shared.checkout(base);
    expect(await bench.shared.saveTree(base.tree)).toEqual({ tree: base.tree, pack: null });
    await sh(bench.shared, 'touch module/file closed; chmod 0 closed');
    expect(await bench.shared.saveTree(base.tree)).toEqual({
      tree: base.tree,
      pack: null,
      leftOut: ['closed', 'module'],
    });
    await sh(bench.shared, 'rm -f module/file closed');
  });

  /** Saves look at an overlay's upper folder from the second on, and otherwise git looks at every file. */
  async function startOn(ground: string, files: Record<string, RepoFile>) {
    if (ground === 'a checkout') return start(files);
    const repo = bench.repo(files);
    const base = headOf(repo);
    const sandbox = await bench.open({ environment: await bench.environmentOf(base) });
    await sandbox.saveTree(base.tree);
    return { repo, base, sandbox };
  }

  it.each(['a checkout', 'an environment'])('names closed folders on %s, and saves them once open', async (ground) => {
    const { repo, sandbox } = await startOn(ground, { '.gitignore': 'cache/\n', 'src/a': 'a' });
    const closed = `"it's é" new/deep src/blind cache`;
    await sh(
      sandbox,
      `for f in ${closed}; do mkdir -p "$f"; touch "$f/x"; done; chmod 0 ${closed}; chmod 300 src/blind`,
    );
    const first = await save(sandbox, repo);
    await sh(sandbox, `chmod 700 ${closed}`);
    const second = await save(sandbox, repo);
    await sh(sandbox, `rm -r ${closed} new`);
    expect(first.leftOut).toEqual(["it's é/", 'new/deep/', 'src/blind/']);
    expect(second.leftOut).toBeUndefined();
    expect(second.paths).toEqual(['.gitignore', "it's \xc3\xa9/x", 'new/deep/x', 'src/a', 'src/blind/x']);
  });

  it.each(['a checkout', 'an environment'])('obeys a .gitignore that ignores itself, on %s', async (ground) => {
    const { repo, sandbox } = await startOn(ground, { 'src/a': 'a' });
    const after = async (script: string) => (await sh(sandbox, script), save(sandbox, repo));
    const { tree, paths } = await after('mkdir -p env/lib; touch env/lib/x src/b');
    expect(paths).toEqual(['env/lib/x', 'src/a', 'src/b']);
    expect((await after('echo "*" > env/.gitignore')).paths).toEqual(['src/a', 'src/b']);
    expect((await after('echo .gitignore > src/.gitignore')).paths).toEqual(['src/a', 'src/b']);
    expect((await after('echo "*" > src/.gitignore')).paths).toEqual(['src/a']);
    expect((await after('rm {env,src}/.gitignore')).tree).toBe(tree);
    await sandbox.restoreTree(tree, null);
    expect((await after('echo "*" > env/.gitignore')).paths).toEqual(['src/a', 'src/b']);
    await sh(sandbox, 'rm -r env');
  });

  it('refuses an unknown tree or a broken pack, and loses nothing', async () => {
    const { base, sandbox } = await start({ a: 'a' });
    await sh(sandbox, 'echo work > a');
    await expect(sandbox.restoreTree('2'.repeat(40), null)).rejects.toMatchObject({ code: 'invalid' });
    await expect(sandbox.restoreTree(base.tree, Buffer.from('junk'))).rejects.toMatchObject({ code: 'invalid' });
    await expect(sandbox.restoreTree('--help', null)).rejects.toThrow('not a git object id');
    expect(await sh(sandbox, 'cat a')).toBe('work');
  });
}
