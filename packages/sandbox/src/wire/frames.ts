import type { Duplex } from 'node:stream';
import { Pacer, receipts } from './pace.ts';

export const MAX_FRAME_BYTES = 1024 * 1024;
export const MAX_PAYLOAD_BYTES = 1024 * 1024 * 1024;
export const CHUNK_BYTES = 256 * 1024;

/** Body length (4 bytes), type (1), id (4). */
const HEADER_BYTES = 9;
const EMPTY = Buffer.alloc(0);

/** A frame's type travels as its position here. */
const TYPES = [
  'call',
  'reply',
  // Bytes that belong to the next call or reply with the same id.
  'chunk',
  'output',
  'ping',
  'pong',
  'tunnel_open',
  'tunnel_verdict',
  'tunnel_data',
  'tunnel_ack',
  'tunnel_end',
  'tunnel_close',
  // Ends a stream whose far end would not see it close.
  'goodbye',
  // Asks for receipts of all that follows. A receipt's id is a number of bytes.
  'pace',
  'receipt',
] as const;

export type FrameType = (typeof TYPES)[number];

export interface Frame {
  type: FrameType;
  id: number;
  body: Buffer;
}

export function encodeFrame(type: FrameType, id: number, body: Uint8Array = EMPTY): Buffer {
  if (body.length > MAX_FRAME_BYTES) throw new RangeError(`A message of ${body.length} bytes is too large to send.`);
  const frame = Buffer.allocUnsafe(HEADER_BYTES + body.length);
  frame.writeUInt32BE(body.length, 0);
  frame.writeUInt8(TYPES.indexOf(type), 4);
  frame.writeUInt32BE(id, 5);
  frame.set(body, HEADER_BYTES);
  return frame;
}

/** Cuts a byte stream into frames. Throws on a bad header, before it has buffered the body. */
export class FrameReader {
  private held: Buffer = EMPTY;

  push(bytes: Buffer): Frame[] {
    this.held = this.held.length === 0 ? bytes : Buffer.concat([this.held, bytes]);
    const frames: Frame[] = [];
    while (this.held.length >= HEADER_BYTES) {
      const length = this.held.readUInt32BE(0);
      const type = TYPES[this.held.readUInt8(4)];
      if (!type || length > MAX_FRAME_BYTES) throw new Error('it sent a malformed frame');
      const end = HEADER_BYTES + length;
      if (this.held.length < end) break;
      frames.push({ type, id: this.held.readUInt32BE(5), body: this.held.subarray(HEADER_BYTES, end) });
      this.held = this.held.subarray(end);
    }
    return frames;
  }
}

/** Frames over one byte stream. Whatever `onFrame` throws closes the stream. */
export class Wire {
  private open = true;
  private pacer: Pacer | null = null;
  private countRead: ((bytes: number) => void) | null = null;

  constructor(
    private readonly stream: Duplex,
    private readonly onFrame: (frame: Frame) => void,
    private readonly onClose: (reason: string) => void,
  ) {
    const reader = new FrameReader();
    stream.on('data', (bytes: Buffer) => {
      try {
        for (const frame of reader.push(bytes)) if (this.open) this.receive(frame);
      } catch (error) {
        this.close(error instanceof Error ? error.message : String(error));
      }
    });
    for (const event of ['error', 'end', 'close']) stream.on(event, () => this.close('the connection closed'));
  }

  get congested(): boolean {
    return this.unsentBytes > MAX_FRAME_BYTES;
  }

  /** From now on, sends only a little more than the far end has read. That must be one which knows of receipts. */
  pace(): void {
    if (this.pacer) return;
    this.send('pace', 0);
    this.pacer = new Pacer(this.stream);
  }

  send(type: FrameType, id: number, body?: Uint8Array): void {
    if (this.unsentBytes > 2 * MAX_PAYLOAD_BYTES) this.close('it stopped reading');
    if (this.open) (this.pacer ?? this.stream).write(encodeFrame(type, id, body));
  }

  sendMessage(type: FrameType, id: number, message: unknown, payload: Uint8Array = EMPTY): void {
    for (let at = 0; at < payload.length; at += CHUNK_BYTES) {
      this.send('chunk', id, payload.subarray(at, at + CHUNK_BYTES));
    }
    this.send(type, id, Buffer.from(JSON.stringify(message)));
  }

  close(reason: string): void {
    if (!this.open) return;
    this.open = false;
    this.stream.destroy();
    this.pacer = null;
    this.onClose(reason);
  }

  private get unsentBytes(): number {
    return this.stream.writableLength + (this.pacer?.heldBytes ?? 0);
  }

  private receive(frame: Frame): void {
    this.countRead?.(HEADER_BYTES + frame.body.length);
    if (frame.type === 'goodbye') this.close('the connection closed');
    else if (frame.type === 'pace') this.countRead ??= receipts((bytes) => this.send('receipt', bytes));
    else if (frame.type === 'receipt') this.pacer?.confirm(frame.id);
    else this.onFrame(frame);
  }
}
