import { fingerprint, type Heads, openHeads } from '@warrant/bundle';
import { z } from 'zod';
import type { Api } from './tasks/api.ts';
import { messageOf } from './terminal.ts';
import { keyText, readInput } from './verify.ts';

const fingerprintOf = (key: string): string =>
  key.includes('-----') ? fingerprint(key) : `sha256:${key.toLowerCase().replace('sha256:', '')}`;

/** With no key given, the signer must be the server that is being checked. */
export async function trustedHeads(api: Api, file: string, keys: string[]): Promise<Heads> {
  const bytes = readInput(file);
  const trusted = keys.map(keyText).map(fingerprintOf);
  if (keys.length === 0)
    trusted.push((await api.read('/signing-key', z.object({ fingerprint: z.string() }))).fingerprint);
  try {
    const { signer, ...heads } = openHeads(bytes);
    if (trusted.includes(signer)) return heads;
    throw new Error(
      `it was signed by ${signer}, which is not ${keys.length > 0 ? 'a key that you gave' : "this server's key"}`,
    );
  } catch (cause) {
    throw new Error(`${file} cannot be used: ${messageOf(cause)}.`, { cause });
  }
}
