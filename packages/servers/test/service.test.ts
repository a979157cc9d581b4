import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { Service } from '../src/service.ts';

test('a probe that never settles does not hold a start past its deadline', async () => {
  const service = new Service({
    name: 'The sleeper',
    spawn: () => spawn('sleep', ['300']),
    probe: () => new Promise(() => {}),
    stop: { signal: 'SIGTERM', graceMs: 5000 },
  });
  onTestFinished(() => service.stop());
  await expect(service.ready(undefined, 50)).rejects.toThrow(/was not ready.*it does not answer/);
});
