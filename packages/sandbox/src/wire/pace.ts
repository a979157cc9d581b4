import type { Writable } from 'node:stream';

/**
 * With one more chunk, this is less than the megabyte that a Docker engine keeps for a reader. Past that it waits, and
 * cannot remove the container until a frozen worker wakes.
 */
const WINDOW_BYTES = 512 * 1024;
const RECEIPT_BYTES = WINDOW_BYTES / 4;

/** Holds frames back until receipts show that the earlier ones have been read. */
export class Pacer {
  heldBytes = 0;
  private readonly held: Buffer[] = [];
  private unreadBytes = 0;

  constructor(private readonly stream: Writable) {}

  write(frame: Buffer): void {
    this.held.push(frame);
    this.heldBytes += frame.length;
    this.release();
  }

  confirm(bytes: number): void {
    this.unreadBytes -= bytes;
    this.release();
  }

  private release(): void {
    while (this.unreadBytes < WINDOW_BYTES) {
      const frame = this.held.shift();
      if (!frame) return;
      this.heldBytes -= frame.length;
      this.unreadBytes += frame.length;
      this.stream.write(frame);
    }
  }
}

/** The other end: it is told each frame's size, and sends a receipt now and then. */
export function receipts(send: (bytes: number) => void): (frameBytes: number) => void {
  let owed = 0;
  return (frameBytes) => {
    owed += frameBytes;
    if (owed < RECEIPT_BYTES) return;
    send(owed);
    owed = 0;
  };
}
