import { EvalCase, explainProblems } from '@warrant/protocol';

/** A file that someone gave, under its path with forward slashes. */
export interface GivenFile {
  path: string;
  bytes: Buffer;
  executable?: boolean;
}

export interface ImportOptions {
  /** Where to find a repository in place of the address that a case names, by `owner/name` or by that address. */
  repos?: Record<string, string>;
  /** Takes the place of each case's setup command. */
  setup?: string;
}

/** A file, a row or a task that makes no case. The message says why. */
export class Unreadable extends Error {}

export function checkedCase(input: unknown): EvalCase {
  const { data, error } = EvalCase.safeParse(input);
  if (error) throw new Unreadable(explainProblems(error));
  return data;
}

/** UTF-8, or UTF-16 with its mark, as PowerShell writes it. */
export function textOf(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2);
  try {
    const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Unreadable('It is not text in UTF-8. Save it in that encoding.');
  }
}
