import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { writePrivateFile } from '@warrant/servers/secret-file';
import { z } from 'zod';
import { codeOf } from './terminal.ts';

const Login = z.object({ url: z.string(), token: z.string() });
export type Login = z.infer<typeof Login>;

export function loginFile(): string {
  const { XDG_CONFIG_HOME: folder = '' } = process.env;
  return join(isAbsolute(folder) ? folder : join(homedir(), '.config'), 'warrant', 'login.json');
}

/** Null if nobody has logged in. */
export function readLogin(): Login | null {
  try {
    return Login.parse(JSON.parse(readFileSync(loginFile(), 'utf8').replace(/^\uFEFF/, '')));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
    throw new Error(`${loginFile()} cannot be read. Run \`warrant login\` again, or \`warrant logout\`.`, {
      cause: error,
    });
  }
}

export function saveLogin(login: Login): void {
  mkdirSync(dirname(loginFile()), { recursive: true, mode: 0o700 });
  writePrivateFile(loginFile(), `${JSON.stringify(login, null, 2)}\n`);
}

export const forgetLogin = (): void => rmSync(loginFile(), { force: true });
