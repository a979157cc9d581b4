import { gunzipSync } from 'node:zlib';
import { messageOf } from '@warrant/protocol';
import { parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { z } from 'zod';
import { textOf, Unreadable } from './reading.ts';

const MOST_UNPACKED_BYTES = 500_000_000;

const Row = z.record(z.string(), z.unknown());
export type Row = z.infer<typeof Row>;

/** As Hugging Face's viewer answers, and as `warrant eval export` writes. */
const Wrapped = z.union([
  z.object({ rows: z.array(z.object({ row: Row })) }).transform(({ rows }) => rows.map(({ row }) => row)),
  z.object({ cases: z.array(z.unknown()) }).transform(({ cases }) => cases),
]);

function rowsInJson(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  const unwrapped = Wrapped.safeParse(value).data;
  // SWE-bench's own tools also take an object that has each instance under its id.
  const byId = z.record(z.string(), z.looseObject({ base_commit: z.unknown().nonoptional() })).safeParse(value).data;
  return unwrapped ?? (byId ? Object.entries(byId).map(([id, row]) => ({ instance_id: id, ...row })) : [value]);
}

/** Python writes an empty cell as `NaN`, which JSON does not have. */
function parseJson(text: string): unknown {
  if (!text.includes('NaN')) return JSON.parse(text);
  return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\bNaN\b/g, (part) => (part === 'NaN' ? 'null' : part)));
}

function rowInLine(line: string, index: number): unknown {
  try {
    // Files that were joined keep each one's byte order mark, which this trims too.
    return parseJson(line.trim());
  } catch (error) {
    return new Unreadable(`Line ${index + 1} is not valid JSON: ${messageOf(error)}`);
  }
}

function rowsInText(text: string): unknown[] {
  try {
    return rowsInJson(parseJson(text));
  } catch (whole) {
    const lines = /^\s*\{[ \t]*\S/.test(text) ? text.split(/\r\n?|\n/) : [];
    const rows = lines.flatMap((line, index) => (line.trim() ? [rowInLine(line, index)] : []));
    if (rows.some((row) => !(row instanceof Unreadable))) return rows;
    throw new Unreadable(`It is neither JSON, JSON Lines nor Parquet: ${messageOf(whole)}`);
  }
}

/** The rows of a JSON, JSON Lines or Parquet file, whatever its name says. A damaged line is an `Unreadable`. */
export async function readRows(given: Buffer): Promise<unknown[]> {
  try {
    const isPacked = given.toString('hex', 0, 2) === '1f8b';
    const bytes = isPacked ? gunzipSync(given, { maxOutputLength: MOST_UNPACKED_BYTES }) : given;
    if (bytes.toString('latin1', 0, 4) === 'PAR1')
      return await parquetReadObjects({ file: new Uint8Array(bytes).buffer, compressors });
    const text = textOf(bytes);
    if (text.startsWith('version https://git-lfs'))
      throw new Unreadable('It is only a Git LFS pointer. Run `git lfs pull`, or download the file itself.');
    if (!text.trim()) throw new Unreadable('It is empty.');
    return rowsInText(text);
  } catch (error) {
    throw error instanceof Unreadable ? error : new Unreadable(`It is damaged or cut short: ${messageOf(error)}`);
  }
}
