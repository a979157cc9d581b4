import { createHash } from 'node:crypto';
import { describeSize, type FileChange, ToolResult } from '@warrant/protocol';
import { FileError, type FileOperation, type Sandbox } from '@warrant/sandbox/interface';
import { type ToolContext, ToolError } from '../tool.ts';
import { boundedDiff, MAX_DIFF_CHARS, withDiff } from './diff.ts';
import { type DecodedText, encodeOrRefuse, PLAIN } from './encoding.ts';
import { fitting } from './lines.ts';
import { identify, loadIfPresent, requireText, sha256, shownPath } from './workspace-file.ts';

const MOST_BYTES = 64_000_000;
const LIST_CHARS = 4000;

/** Written with the changes themselves, so it exists exactly if they were made. */
const receiptOf = (call: string): string => `/tmp/.warrant/receipts/${createHash('sha256').update(call).digest('hex')}`;

/** The result of a call whose changes were made; null if none of them was. */
export async function receipt({ sandbox, call }: ToolContext): Promise<ToolResult | null> {
  const file = await loadIfPresent(await sandbox(), receiptOf(call));
  try {
    return file && ToolResult.parse(JSON.parse(file.bytes.toString()));
  } catch {
    throw new ToolError(
      'Warrant was interrupted during this call. Whether it took effect is unknown: look before you repeat it.',
    );
  }
}

/** Changes to several files, each seeing those before it. Nothing is written until `commit`, which makes all or none. */
export class ChangeSet {
  readonly #operations: FileOperation[] = [];
  readonly #changes: (FileChange & { from?: string })[] = [];
  readonly #diffs: string[] = [];
  /** Text that is not in the sandbox yet; the path that a moved file still has there; or null for one that is gone. */
  readonly #pending = new Map<string, DecodedText | string | null>();
  #bytes = 0;

  constructor(private readonly sandbox: Sandbox) {}

  /** Null if there is no such file. Throws for one that is not text. */
  async read(given: string): Promise<DecodedText | null> {
    const path = shownPath(given);
    const known = this.#pending.has(path) ? (this.#pending.get(path) ?? null) : path;
    if (typeof known !== 'string') return known;
    const file = await loadIfPresent(this.sandbox, known);
    return file && requireText(file, path);
  }

  write(given: string, before: DecodedText | null, text: string, executable?: boolean): void {
    const path = shownPath(given);
    const format = before ?? PLAIN;
    const bytes = encodeOrRefuse(text, format, path);
    if ((this.#bytes += bytes.length) > MOST_BYTES)
      throw new ToolError(
        `Nothing changed: that would write over ${describeSize(MOST_BYTES)}. Change fewer files at once.`,
      );
    this.#pending.set(path, { ...format, text });
    this.#operations.push({ type: 'write', path, bytes, executable });
    this.#changes.push({ path, status: before ? 'edited' : 'created', sha256: sha256(bytes) });
    this.#diffs.push(boundedDiff(path, before?.text ?? null, text));
  }

  delete(given: string): void {
    const path = shownPath(given);
    this.#pending.set(path, null);
    this.#operations.push({ type: 'delete', path });
    this.#changes.push({ path, status: 'deleted' });
  }

  move(source: string, target: string): void {
    const [from, path] = [shownPath(source), shownPath(target)];
    if (from === path) return;
    this.#pending.set(path, this.#pending.get(from) ?? from).set(from, null);
    this.#operations.push({ type: 'move', from, path });
    this.#changes.push({ path, status: 'moved', from });
  }

  async commit(call: string, notes: string[] = []): Promise<ToolResult> {
    if (this.#operations.length === 0) throw new ToolError('Nothing changed: every file would stay as it is.');
    const rows = this.#changes.map(({ status, path, from, sha256: digest }) => {
      const verb = status.replace(/^./, (letter) => letter.toUpperCase());
      return `${verb} ${from ? `${from} to ` : ''}${path}${digest ? ` (${identify(digest)})` : ''}.`;
    });
    const listed = fitting(rows, LIST_CHARS);
    const more =
      listed.length < rows.length ? [`[And ${rows.length - listed.length} more. git status lists them.]`] : [];
    const diffs = fitting(this.#diffs, 4 * MAX_DIFF_CHARS);
    const diff = diffs.join('') + (diffs.length < this.#diffs.length ? '\\ Cut here: more files not shown\n' : '');
    const result: ToolResult = {
      ok: true,
      text: withDiff([...listed, ...more, ...notes].join('\n'), diff),
      details: { type: 'patch', files: this.#changes, diff },
    };
    const proof: FileOperation = { type: 'write', path: receiptOf(call), bytes: Buffer.from(JSON.stringify(result)) };
    await this.sandbox.change([...this.#operations, proof]).catch((error: unknown) => {
      throw error instanceof FileError ? new ToolError(`Nothing changed: ${error.message}`) : error;
    });
    return result;
  }
}
