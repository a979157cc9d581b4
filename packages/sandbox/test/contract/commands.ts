import { expect, it, vi } from 'vitest';
import { type Bench, headOf, run, sh, unique } from './bench.ts';

export function commands(bench: Bench) {
  it('gives the exit code, with output and errors in the order they were written', async () => {
    const result = await run(bench.shared, 'echo one; echo two >&2; echo three >/dev/stderr; echo four; exit 3');
    expect(result).toMatchObject({ ending: 'exited', exitCode: 3, head: 'one\ntwo\nthree\nfour\n', tail: '' });
    expect(await run(bench.shared, 'kill -TERM $$')).toMatchObject({ ending: 'exited', exitCode: 143 });
  });

  it('runs unattended, with no terminal, no input and no pager', async () => {
    const script = 'test -t 0 || test -t 1 || echo no tty; read -r line || echo no input; echo $CI $PAGER $GIT_PAGER';
    expect(await sh(bench.shared, script)).toBe('no tty\nno input\n1 cat cat');
  });

  it('takes a folder, variables and a script of any length', async () => {
    await sh(bench.shared, 'mkdir -p "/tmp/a b"');
    const long = `# ${'x'.repeat(400_000)}\necho "$PWD $WORD"`;
    expect(await sh(bench.shared, long, { cwd: '../tmp/a b', env: { WORD: '$é' } })).toBe('/tmp/a b $é');
  });

  it.each([
    ['a short', ''],
    ['a long', ` # ${'x'.repeat(200_000)}`],
  ])('gives %s script to bash byte for byte, and counts its lines from 1', async (_, padding) => {
    const output = async (script: string) => (await run(bench.shared, script + padding)).head;
    const odd = '\x01\x7f\\ é\t\r';
    expect(await output(`printf %s '${odd}' | od -An -tx1 | tr -d ' \\n'`)).toBe(Buffer.from(odd).toString('hex'));
    expect(await output('true\nno-such-program')).toMatch(/^bash: line 2: no-such-program/);
    expect(await output('test ! -e /dev/fd/3 && echo $0 $#')).toBe('bash 0\n');
    expect(await output('-x')).toMatch(/-x: command not found/);
  });

  it('gives the exit code of a program that stops its own group', async () => {
    expect(await run(bench.shared, `bash -c 'trap "" TERM; kill 0; exit 7'`)).toMatchObject({ exitCode: 7 });
  });

  it('starts the next shell after a save, and uses it only for a like command', async () => {
    const sandbox = await bench.open();
    const base = headOf(bench.repo({ 'a/file': '1' }));
    await sandbox.checkout(base);
    async function afterSave() {
      await sandbox.saveTree(base.tree);
      await sandbox.processes();
    }
    await sh(sandbox, '(until [ -e /tmp/go ]; do sleep 0.02; done; sleep 0 & echo $! > /tmp/later) >/dev/null 2>&1 &');
    await afterSave();
    await sandbox.write('/tmp/go', Buffer.alloc(0));
    await expect.poll(async () => (await sandbox.read('/tmp/later')).size, { timeout: 30_000 }).toBeGreaterThan(0);
    expect(await sh(sandbox, 'test $$ -lt "$(cat /tmp/later)" && echo started early')).toBe('started early');

    await afterSave();
    expect(await sh(sandbox, 'echo $WORD', { env: { WORD: 'new' } })).toBe('new');
    await afterSave();
    expect(await sh(sandbox, 'echo "[$WORD]"')).toBe('[]');
    await afterSave();
    expect(await sh(sandbox, 'ls', { cwd: 'a' })).toBe('file');
  });

  it('says why a command cannot start', async () => {
    expect(await run(bench.shared, 'true', { cwd: 'gone' })).toMatchObject({
      exitCode: 126,
      head: expect.stringContaining('gone is not a folder'),
    });
    expect((await run(bench.shared, 'echo \0')).head).toMatch(/NUL/);
    expect((await run(bench.shared, 'true', { env: { BAD: '\0' } })).exitCode).toBe(126);
  });

  it('ends with the shell while a child that holds the pipe lives on', async () => {
    const script = '(until [ -e /tmp/go ]; do echo tick; sleep 0.1; done; touch /tmp/lived) & echo started';
    expect(await sh(bench.shared, script)).toContain('started');
    await sh(bench.shared, 'touch /tmp/go; until [ -e /tmp/lived ]; do sleep 0.05; done');
  });

  it('bounds 600 MB of output, in the result, the live view and the file', async () => {
    let shown = 0;
    const onOutput = (text: string) => (shown += text.length);
    const result = await run(bench.shared, 'echo first; head -c 600000000 /dev/zero; echo last', { onOutput });
    expect(result.head).toMatch(/^first\n/);
    expect(result.tail).toMatch(/last\n$/);
    expect(result.head.length + result.tail.length).toBe(16_384);
    expect(result.omittedBytes).toBe(600_000_011 - 16_384);
    expect(shown).toBeGreaterThan(0);
    expect(shown).toBeLessThan(10_000_000);
    const spill = await bench.shared.read(result.outputPath, { maxBytes: 5 });
    expect(spill.bytes.toString()).toBe('first');
    expect(spill.size).toBeLessThan(40_000_000);
  });

  it('kills the whole group at the time limit and returns the output so far', async () => {
    const script = '(trap "" TERM; sleep 300) & echo $!; sleep 300';
    const result = await run(bench.shared, script, { timeoutMs: 1000 });
    expect(result).toMatchObject({ ending: 'timed_out', head: expect.stringMatching(/^\d+\n/) });
    await sh(bench.shared, `while [ -e /proc/${parseInt(result.head)} ]; do sleep 0.05; done`);
  });

  it('stops a program that has made a group of its own, and lets it have its last words', async () => {
    const [id, ready] = [unique('server'), `/tmp/${unique('ready')}`];
    const program = `trap "sleep 0.06; echo stopping; exit" TERM; : > ${ready}; sleep 300 & wait`;
    const ended = run(bench.shared, `timeout 300 bash -c '${program}'`, { id });
    await sh(bench.shared, `until [ -e ${ready} ]; do sleep 0.02; done`);
    await bench.shared.kill(id);
    expect(await ended).toMatchObject({ ending: 'killed', head: expect.stringContaining('stopping') });
  });

  it('names exhausted memory, and goes on', async () => {
    const hog = 'node -e "const held = []; setInterval(() => held.length < 40 && held.push(Buffer.alloc(3e7, 1)), 10)"';
    expect(await run(bench.shared, hog)).toMatchObject({ ending: 'out_of_memory', exitCode: 137 });
    expect(await run(bench.shared, 'exit 1')).toMatchObject({ ending: 'exited', exitCode: 1 });
  });

  it('never runs an id twice', async () => {
    const once = () => sh(bench.shared, 'echo x >> /tmp/runs; wc -l < /tmp/runs', { id: 'once' });
    expect(await Promise.all([once(), once()])).toEqual(['1', '1']);
    expect(await once()).toBe('1');
    expect(await bench.shared.attach('never-seen')).toBeNull();
  });

  it('leaves a background command running until it is killed', async () => {
    const id = unique('server');
    const started = await run(bench.shared, 'sleep 300', { id, background: true, timeoutMs: 1 });
    expect(started).toMatchObject({ ending: 'running', exitCode: null });
    expect(await bench.shared.processes()).toContainEqual({ id, script: 'sleep 300', running: true });
    await bench.shared.kill(id);
    expect(await bench.shared.attach(id)).toMatchObject({ ending: 'killed' });
    expect(await bench.shared.processes()).toContainEqual({ id, script: 'sleep 300', running: false });
  });

  it('is quiet until a command leaves a process behind, even in a session of its own', async () => {
    const sandbox = await bench.open();
    await sh(sandbox, 'true');
    await expect.poll(() => sandbox.isQuiet()).toBe(true);
    await sh(sandbox, 'setsid sleep 300 >/dev/null 2>&1 &');
    expect(await sandbox.isQuiet()).toBe(false);
  });

  it('stops waiting on abort, and the command goes on', async () => {
    const [id, controller] = [unique('call'), new AbortController()];
    const script = 'echo waiting; until [ -e /tmp/release ]; do sleep 0.05; done; echo done';
    const onOutput = () => controller.abort(new Error('Enough.'));
    await expect(run(bench.shared, script, { id, signal: controller.signal, onOutput })).rejects.toThrow('Enough.');
    await bench.shared.write('/tmp/release', Buffer.alloc(0));
    expect(await bench.shared.attach(id)).toMatchObject({ exitCode: 0, head: 'waiting\ndone\n' });
  });

  it('is not root, and has no capabilities and no interface but loopback', async () => {
    expect(await sh(bench.shared, 'id -u')).not.toBe('0');
    expect(await sh(bench.shared, 'grep -E "^(CapEff|CapBnd|NoNewPrivs)" /proc/self/status')).toMatch(
      /^CapEff:\s+0+\nCapBnd:\s+0+\nNoNewPrivs:\s+1$/,
    );
    expect(await sh(bench.shared, 'tail -n +2 /proc/net/route')).toBe('');
  });

  it('knows its loopback by name', async () => {
    for (const name of ['localhost', '"$(hostname)"'])
      expect(await sh(bench.shared, `getent ahosts ${name}`)).toMatch(/^127\.0\.0\.1 /m);
  });

  it('reaches a server of its own at each address that one may print, and not through the proxy', async () => {
    const script = [
      `node -e "require('http').createServer((_, out) => out.end('own ')).listen(8123, '0.0.0.0')" &`,
      'until curl -s localhost:8123; do sleep 0.02; done',
      'curl -s 0.0.0.0:8123 "$(hostname)":8123',
      'kill $!',
    ];
    expect(await sh(bench.shared, script.join('\n'))).toBe('own own own');
  });

  it('has a first process that reaps orphans, and that no command can stop or speak through', async () => {
    const script = [
      'kill -TERM 1 || true',
      'for fd in 0 1 2; do (echo "not a frame at all" > /proc/1/fd/$fd) 2>/dev/null || true; done',
      'orphan=$(sleep 0.05 >/dev/null & echo $!)',
      'while [ -e /proc/$orphan ]; do sleep 0.02; done',
    ];
    await sh(bench.shared, script.join('\n'));
  });

  it('sees none of the worker’s variables or data, and writes only to folders of its own', async () => {
    vi.stubEnv('WORKER_ONLY', 'worker-only-value');
    const sandbox = await bench.open().finally(() => vi.unstubAllEnvs());
    expect(await sh(sandbox, 'env')).not.toContain('worker-only-value');
    await sh(sandbox, `test ! -e ${bench.driver.config.home}; touch ~/mine /tmp/mine /dev/shm/mine mine`);
    await sh(sandbox, 'for folder in / /usr /etc /opt/warrant; do test ! -w $folder; done');
    await sh(bench.shared, 'for file in ~/mine /tmp/mine /dev/shm/mine mine; do test ! -e $file; done');
  });
}
