import { chmodSync, copyFileSync, statSync } from 'node:fs';
import type { Config } from '@warrant/config';
import { writePrivateFile } from '@warrant/servers';
import type { Home } from '../home.ts';

/** The file that the secret is read from, unless `WARRANT_SECRET` itself holds it. */
export const secretFileOf = (config: Config, home: Home): string =>
  (config.WARRANT_SECRET && process.env.WARRANT_SECRET_FILE?.trim()) || home.secret;

/** Gives the name of the copy that is kept of the old one. */
export function replaceSecretIn(file: string, secret: string): string {
  const { mode } = statSync(file);
  const copy = `${file}.replaced-${Date.now()}`;
  copyFileSync(file, copy);
  writePrivateFile(file, `${secret}\n`);
  chmodSync(file, mode);
  return copy;
}
