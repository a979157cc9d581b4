import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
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
    });
  });

  it('works in a team’s own image that has no Node, git, ripgrep or bash', async () => {
    const image = `warrant-test:${driver.installation}`;
    const repo = makeRepo({
      Dockerfile: [
        `FROM ${await driver.imageId(null)}`,
        'RUN for program in node git rg bash; do rm "$(command -v $program)"; done',
        'ENV TEAM=ours',
        'ENTRYPOINT ["false"]',
      ].join('\n'),
    });
    const build = await docker.buildImage({ context: repo, src: ['Dockerfile'] }, { t: image, networkmode: 'none' });
    await follow(docker, build, () => {});
    onTestFinished(async () => {
      await driver.remove('own');
      await docker.getImage(image).remove();
      rmSync(repo, { recursive: true });
    });

    const sandbox = await driver.open({ ...spec, name: 'own', image });
    await sandbox.checkout(headOf(repo));
    expect(await sh(sandbox, 'echo $TEAM > team; git status -s')).toBe('?? team');
    expect((await sandbox.search({ pattern: '^ours', maxMatches: 9 })).matches).toHaveLength(1);
    expect((await save(sandbox, repo)).paths).toEqual(['Dockerfile', 'team']);
    expect(await driver.imageId(image)).not.toBe(await driver.imageId(null));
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

  it('blames an engine that is cut off and not the sandbox, whose command is collected afterwards', async (test) => {
    const path = /^unix:\/\/(.+)/.exec(driver.config.DOCKER_HOST ?? 'unix:///var/run/docker.sock')?.[1] ?? test.skip();
    const sockets = new Set();
    let isCut = false;
    const network = createServer((near) => {
      if (isCut) return void near.destroy();
      const far = connect(path);
      for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
      near.pipe(far).pipe(near);
    });
    await once(network.listen(0, '127.0.0.1'), 'listening');
    const DOCKER_HOST = `tcp://127.0.0.1:${network.address().port}`;
    const remote = await chooseDriver({ ...driver.config, DOCKER_HOST }, driver.installation);
    onTestFinished(() => void network.close());

    const sandbox = await remote.open({ ...spec, name: 'remote' });
    const cut = () => {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    };
    const script = 'echo begun; until [ -e go ]; do sleep 0.05; done; echo ended';
    await expect(sandbox.run({ id: 'long', script, timeoutMs: 60_000, onOutput: cut })).rejects.toThrow(EngineAway);
    await expect(remote.list()).rejects.toThrow(EngineAway);

    const adopted = await driver.open({ ...spec, name: 'remote', epoch: 2 });
    await sh(adopted, 'touch go');
    expect(await adopted.attach('long')).toMatchObject({ exitCode: 0 });
  });
});
