import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { TreeError } from './interface.ts';
import { isOid } from './objects.ts';

export interface GitObject {
  type: string;
  content: Buffer;
}

interface Request {
  resolve(object: GitObject | null): void;
  reject(error: Error): void;
}

const IDLE_MS = 5000;
const MAX_OBJECT_BYTES = 2 ** 30;

/** Reads objects through one `git cat-file`, which starts on demand and ends when idle. */
export class ObjectReader {
  readonly #catFile: () => ChildProcessWithoutNullStreams;
  #child: ChildProcessWithoutNullStreams | null = null;
  #requests: Request[] = [];
  #chunks: Buffer[] = [];
  #buffered = 0;
  #needed = 0;
  #idle: NodeJS.Timeout | undefined;

  /** `catFile` starts `git cat-file --batch`. */
  constructor(catFile: () => ChildProcessWithoutNullStreams) {
    this.#catFile = catFile;
  }

  read(oid: string): Promise<GitObject | null> {
    if (!isOid(oid)) return Promise.reject(new TreeError(`"${oid}" is not the id of a git object.`));
    clearTimeout(this.#idle);
    this.#child ??= this.#start();
    this.#child.stdin.write(`${oid}\n`);
    return new Promise((resolve, reject) => this.#requests.push({ resolve, reject }));
  }

  /** A later read starts a new process. */
  async close(reason = 'its reader was closed'): Promise<void> {
    const child = this.#child;
    this.#forget(reason);
    if (child === null) return;
    await new Promise((resolve) => {
      child.once('close', resolve);
      child.kill();
    });
  }

  #start(): ChildProcessWithoutNullStreams {
    const child = this.#catFile();
    // A git that stops reading has ended, and says why.
    child.stdin.on('error', () => {});
    let said = '';
    child.stderr.on('data', (chunk: Buffer) => (said = chunk.toString().trim()));
    child.on('error', (error) => (said = error.message));
    child.stdout.on('data', (chunk: Buffer) => {
      if (this.#child === child) this.#receive(chunk);
    });
    child.on('close', () => {
      if (this.#child === child) this.#forget(said || 'git ended');
    });
    return child;
  }

  #forget(reason: string): void {
    clearTimeout(this.#idle);
    this.#child = null;
    this.#chunks = [];
    this.#buffered = this.#needed = 0;
    for (const request of this.#requests.splice(0)) {
      request.reject(new TreeError(`A git object could not be read: ${reason}.`));
    }
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    if (this.#buffered < this.#needed) return;
    let data = Buffer.concat(this.#chunks);
    this.#needed = 0;
    for (let end = data.indexOf('\n'); end >= 0; end = data.indexOf('\n')) {
      const [, type = '', size] = data.toString('latin1', 0, end).split(' ');
      const length = size === undefined ? end + 1 : end + Number(size) + 2;
      if (length > MAX_OBJECT_BYTES) return void this.close('it is larger than 1 GiB');
      if (data.length < length) {
        this.#needed = length;
        break;
      }
      this.#requests
        .shift()
        ?.resolve(size === undefined ? null : { type, content: data.subarray(end + 1, length - 1) });
      data = data.subarray(length);
    }
    this.#chunks = [data];
    this.#buffered = data.length;
    if (this.#requests.length === 0) this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref();
  }
}
