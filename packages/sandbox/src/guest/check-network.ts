import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { HOSTNAME, PROXY_PORT } from '../layout.ts';

/** Throws unless the loopback is the only interface, and answers to its names. */
export async function checkNetwork(): Promise<void> {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some((address) => !address?.internal)) throw new Error('There is more than a loopback.');
  await once(createServer().listen(PROXY_PORT, '127.0.0.1'), 'listening');
  for (const host of ['localhost', HOSTNAME]) await once(connect(PROXY_PORT, host), 'connect');
}
