import { whyNoDocker } from '@warrant/testing/sandbox';
import { honestFix } from '@warrant/testing/shop';
import { expect, onTestFinished, test } from 'vitest';
import { startPlatform } from './platform.ts';

const { DOCKER_HOST, WARRANT_IMAGE } = process.env;

test.skipIf(await whyNoDocker())(
  'a fix is verified in containers, and none of them is left',
  async () => {
    const platform = await startPlatform({ WARRANT_SANDBOX: 'docker', DOCKER_HOST, WARRANT_IMAGE });
    onTestFinished(() => platform.stop());
    const task = await platform.run({ steps: honestFix });
    expect(task).toMatchObject({ outcome: 'verified', evidence: { sandbox: { driver: 'docker' } } });
    // A worker that has stopped does not sweep.
    await platform.stopWorker();
    expect(await platform.driver.list()).toEqual([]);
  },
  600_000,
);
