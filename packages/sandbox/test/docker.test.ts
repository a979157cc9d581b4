import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { Transform } from 'node:stream';
import { makeRepo } from '@warrant/testing/repo';
import { type TestDriver, testDriver, whyNoDocker } from '@warrant/testing/sandbox';
import type Docker from 'dockerode';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { connectEngine } from '../src/docker/engine.ts';
import { follow } from '../src/docker/image.ts';
import { chooseDriver, EngineAway } from '../src/index.ts';
import { headOf, save, sh } from './contract/bench.ts';

const reason = await whyNoDocker();
const spec = { task: 'task-1', epoch: 1, image: null, environment: null };
const refusal = (status: string, text: string) => `HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n${text}`;

describe.skipIf(reason)(reason ? `Docker (skipped: ${reason})` : 'Docker', () => {
  let driver: TestDriver;
  let docker: Docker;
  const containers = (...labels: string[]) =>
    docker.listContainers({
      all: true,
      filters: { label: [`warrant.installation=${driver.installation}`, ...labels] },
    });

  beforeAll(async () => {
    const limits = { WARRANT_SANDBOX_MEMORY_MB: '300', WARRANT_SANDBOX_CPUS: '0.5', WARRANT_SANDBOX_PROCESSES: '99' };
    driver = await testDriver('docker', limits);
    docker = await connectEngine(driver.config.DOCKER_HOST);
    await driver.imageId(null);
  }, 600_000);
  afterAll(() => driver?.cleanUp());

  it('confines and labels the container as configured', async () => {
    await driver.open({ ...spec, name: 'limited' });
    const [container] = await containers('warrant.sandbox=limited', 'warrant.task=task-1');
    expect((await docker.getContainer(container!.Id).inspect()).HostConfig).toMatchObject({
      NetworkMode: 'none',
      ReadonlyRootfs: true,
      Memory: 300 * 1024 * 1024,
      NanoCpus: 500_000_000,
      PidsLimit: 99,
      Binds: null,
      LogConfig: { Type: 'none' },
    });
  });

  /** Builds on the default image, for the sandbox of this name. Gives the folder too, which is a repository. */
  async function buildImage(name: string, ...lines: string[]) {
    const image = `warrant-test:${driver.installation}-${name}`;
    const repo = makeRepo({ Dockerfile: [`FROM ${await driver.imageId(null)}`, ...lines].join('\n') });
    const build = await docker.buildImage({ context: repo, src: ['Dockerfile'] }, { t: image, networkmode: 'none' });
    await follow(docker, build, () => {});
    onTestFinished(async () => {
      await driver.remove(name);
      await docker.getImage(image).remove();
      rmSync(repo, { recursive: true });
    });
    return { image, repo };
  }

  it('works in a team’s own image that has no Node, git, ripgrep or bash', async () => {
    const { image, repo } = await buildImage(
      'own',
      'RUN for program in node git rg bash; do rm "$(command -v $program)"; done',
      'ENV TEAM=ours',
      'ENTRYPOINT ["false"]',
    );
    const sandbox = await driver.open({ ...spec, name: 'own', image });
    await sandbox.checkout(headOf(repo));
    expect(await sh(sandbox, 'echo $TEAM > team; git status -s')).toBe('?? team');
    expect((await sandbox.search({ pattern: '^ours', maxMatches: 9 })).matches).toHaveLength(1);
    expect((await save(sandbox, repo)).paths).toEqual(['Dockerfile', 'team']);
    expect(await driver.imageId(image)).not.toBe(await driver.imageId(null));
  });

  it('quotes a guest that cannot start', async () => {
    const { image } = await buildImage('broken', 'ENV NODE_OPTIONS=--no-such-option');
    await expect(driver.open({ ...spec, name: 'broken', image })).rejects.toThrow('--no-such-option is not allowed');
  });

  it('runs an image as a service on the sandbox’s loopback, and ends it with the sandbox', async () => {
    const server = "require('http').createServer((_, out) => out.end(process.env.WORD)).listen(8080, 'localhost')";
    const { image } = await buildImage('served', `CMD echo '127.0.0.1 own' >> /etc/hosts && exec node -e "${server}"`);
    const sandbox = await driver.open({ ...spec, name: 'served' });
    await sandbox.startSidecar({ name: 'words', image, env: { WORD: 'hello' } });
    expect(await sh(sandbox, 'until curl -s localhost:8080; do sleep 0.05; done')).toBe('hello');
    await driver.remove('served');
    expect(await containers('warrant.sandbox=served')).toEqual([]);
  });

  it('leaves nothing behind for an image that cannot be had', async () => {
    await expect(driver.open({ ...spec, name: 'bad', image: 'no such image' })).rejects.toThrow("not an image's name");
    expect((await driver.list()).map(({ name }) => name)).not.toContain('bad');
  });

  it('starts another keeper when the first has gone', async () => {
    await driver.list();
    const keeper = (await containers()).find(({ Labels }) => !Labels['warrant.sandbox']);
    await docker.getContainer(keeper!.Id).remove({ force: true });
    await expect.poll(() => driver.hasEnvironment('none'), { timeout: 30_000 }).toBe(false);
  });

  /** The same installation, through a network that the test can cut or stall, or on which it can answer for the engine. */
  async function acrossNetwork(test, answer = async (_request: string): Promise<string | null> => null) {
    const path = /^unix:\/\/(.+)/.exec(driver.config.DOCKER_HOST ?? 'unix:///var/run/docker.sock')?.[1] ?? test.skip();
    const sockets = new Set();
    const stalls = [];
    let isCut = false;
    const network = createServer((near) => {
      if (isCut) return void near.destroy();
      const far = connect(path);
      for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
      const gate = new Transform({
        transform: (bytes, _encoding, pass) =>
          void answer(bytes.toString()).then((own) => (own ? near.end(own) : pass(null, bytes))),
      });
      near.pipe(gate).pipe(far).pipe(near);
      stalls.push(() => far.unpipe(near));
    });
    await once(network.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void network.close());
    const DOCKER_HOST = `tcp://127.0.0.1:${network.address().port}`;
    const cut = () => {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    };
    const stall = () => stalls.forEach((each) => each());
    return { remote: await chooseDriver({ ...driver.config, DOCKER_HOST }, driver.installation), cut, stall };
  }

  it('starts afresh when a container ends while it is being adopted', async (test) => {
    await (await driver.open({ ...spec, name: 'ending' })).detach();
    const [{ Id }] = await containers('warrant.sandbox=ending');
    let ended = false;
    const { remote } = await acrossNetwork(test, async (request) => {
      if (ended || !/^POST \/exec\/\w+\/start/.test(request)) return null;
      ended = true;
      await docker.getContainer(Id).stop({ t: 0 });
      // Docker 20.10 answers so only in the moment of the ending, and with 404 afterwards.
      return refusal('500 Internal Server Error', `Container ${Id} is not running`);
    });
    const sandbox = await remote.open({ ...spec, name: 'ending', epoch: 2 });
    expect(sandbox.adopted).toBe(false);
    await sh(sandbox, 'true');
    await remote.close();
  });

  it('leaves the network to the engine only where that refuses to be spared it', async (test) => {
    const { remote } = await acrossNetwork(test, async (request) =>
      request.includes('"NetworkDisabled":true') ? refusal('400 Bad Request', 'bind source path does not exist') : null,
    );
    const isSpared = async (through, name) => {
      await sh(await through.open({ ...spec, name }), 'getent hosts sandbox');
      const [{ Id }] = await containers(`warrant.sandbox=${name}`);
      return (await docker.getContainer(Id).inspect()).Config.NetworkDisabled ?? false;
    };
    expect([await isSpared(driver, 'spared'), await isSpared(remote, 'refused')]).toEqual([true, false]);
    await remote.close();
  });

  it('removes a sandbox that has much to say to a worker which has stopped reading', async (test) => {
    const { remote, cut, stall } = await acrossNetwork(test);
    const frozen = await remote.open({ ...spec, name: 'loud' });
    onTestFinished(cut);
    stall();
    const script = 'head -c 8000000 /dev/zero | tee /proc/1/fd/1 /proc/1/fd/2';
    const command = { id: 'loud', script, timeoutMs: 60_000, keepBytes: 8_000_000 };
    frozen.run(command).catch(() => {});

    const adopted = await driver.open({ ...spec, name: 'loud' });
    expect((await adopted.run(command)).exitCode).toBe(0);
    await driver.remove('loud');
    expect(await containers('warrant.sandbox=loud')).toEqual([]);
  });

  it('blames an engine that is cut off and not the sandbox, whose command is collected afterwards', async (test) => {
    const { remote, cut } = await acrossNetwork(test);
    const sandbox = await remote.open({ ...spec, name: 'remote' });
    const script = 'echo begun; until [ -e go ]; do sleep 0.05; done; echo ended';
    await expect(sandbox.run({ id: 'long', script, timeoutMs: 60_000, onOutput: cut })).rejects.toThrow(EngineAway);
    await expect(remote.list()).rejects.toThrow(EngineAway);

    const adopted = await driver.open({ ...spec, name: 'remote', epoch: 2 });
    await sh(adopted, 'touch go');
    expect(await adopted.attach('long')).toMatchObject({ exitCode: 0 });
  });
});
