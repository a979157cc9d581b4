import { expect, test } from 'vitest';
import { bytesOf } from '../src/receive.ts';

test('a body past the limit is refused before it ends, and its rest does not block the connection', async () => {
  const { readable, writable } = new TransformStream();
  const sender = writable.getWriter();
  const request = new Request('http://localhost', { method: 'POST', body: readable, duplex: 'half' });
  const [bytes] = await Promise.all([bytesOf(request, 10), sender.write(new Uint8Array(11))]);
  expect(bytes).toBeNull();
  for (let more = 0; more < 5; more++) await sender.write(new Uint8Array(11));
  await expect(sender.close()).resolves.toBeUndefined();
});
