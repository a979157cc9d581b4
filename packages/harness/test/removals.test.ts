import { expect, test } from 'vitest';
import { Removals } from '../src/verifier/removals.ts';

function spent(fault?: Error) {
  const sandbox = {
    destroyed: 0,
    isQuiet: async () => true,
    async destroy() {
      sandbox.destroyed++;
      if (fault) throw fault;
    },
  };
  return sandbox;
}

test('removals wait for the work, even one that fails, and later ones do not', async () => {
  const removals = new Removals(600_000);
  const sandboxes = [spent(new Error('The engine is away.')), spent(), spent()];
  const destroyed = () => sandboxes.map((sandbox) => sandbox.destroyed);
  const work = removals.postponeDuring(async () => {
    await Promise.all(sandboxes.slice(0, 2).map((sandbox) => removals.soon(sandbox)));
    expect(destroyed()).toEqual([0, 0, 0]);
    throw new Error('Cancelled.');
  });
  await expect(work).rejects.toThrow('Cancelled.');
  expect(destroyed()).toEqual([1, 1, 0]);
  await removals.soon(sandboxes[2]);
  expect(destroyed()).toEqual([1, 1, 1]);
});

test.each([
  ['has processes left', async () => false],
  ['cannot be asked', () => Promise.reject(new Error('The sandbox was lost.'))],
])('a sandbox that %s does not wait', async (_, isQuiet) => {
  const removals = new Removals(600_000);
  const sandbox = Object.assign(spent(), { isQuiet });
  await removals.postponeDuring(async () => {
    await removals.soon(sandbox);
    expect(sandbox.destroyed).toBe(1);
  });
});

test('a removal does not wait for work that takes long', async () => {
  const removals = new Removals(1);
  const sandbox = spent();
  await removals.postponeDuring(async () => {
    await removals.soon(sandbox);
    await expect.poll(() => sandbox.destroyed).toBe(1);
  });
  expect(sandbox.destroyed).toBe(1);
});
