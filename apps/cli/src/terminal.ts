import { buffer } from 'node:stream/consumers';
import { stripVTControlCharacters, styleText } from 'node:util';

export { messageOf } from '@warrant/protocol';

/** Control characters other than tab and newline, and the marks that reorder text on screen. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a model or a repository must not move the cursor, retitle the window or write to the clipboard. */
export const printable = (text: string): string => stripVTControlCharacters(text).replace(UNPRINTABLE, '');

export const indent = (text: string, margin = '  '): string => text.replace(/^(?=.)/gm, margin);

/** The first line, cut to a length that fits a terminal. */
export function firstLine(text: string, most = 110): string {
  const [line = '', ...more] = text.trim().split('\n');
  const characters = Array.from(line);
  return characters.length > most || more.length > 0 ? `${characters.slice(0, most).join('')}…` : line;
}

const STYLES = { good: 'green', bad: 'red', warning: 'yellow', quiet: 'dim', strong: 'bold' } as const;
export type Tone = keyof typeof STYLES;

export interface Line {
  text: string;
  tone?: Tone;
}

/** All output for people goes through here. */
export function print({ text, tone }: Line, stream: NodeJS.WriteStream = process.stdout): void {
  const safe = printable(text);
  stream.write(`${tone ? styleText(STYLES[tone], safe, { stream }) : safe}\n`);
}

export const say = (text: string, tone?: Tone): void => print({ text, tone });
export const warn = (text: string, tone: Tone = 'warning'): void => print({ text, tone }, process.stderr);

export function printJson(value: unknown): void {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(UNPRINTABLE, escape)}\n`);
}

/** Some editors and shells on Windows save text as UTF-16. The decoder drops the byte order mark. */
export async function readStandardInput(): Promise<string> {
  const bytes = await buffer(process.stdin);
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

/** The system's code for an error, such as ENOENT. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
