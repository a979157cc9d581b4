import type { Duplex } from 'node:stream';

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

  constructor(
    private readonly stream: Duplex,
    onFrame: (frame: Frame) => void,
    private readonly onClose: (reason: string) => void,
  ) {
    const reader = new FrameReader();
    stream.on('data', (bytes: Buffer) => {
      try {
        for (const frame of reader.push(bytes)) {
          if (frame.type === 'goodbye') this.close('the connection closed');
          if (this.open) onFrame(frame);
        }
      } catch (error) {
        this.close(error instanceof Error ? error.message : String(error));
      }
    });
    for (const event of ['error', 'end', 'close']) stream.on(event, () => this.close('the connection closed'));
  }

  get congested(): boolean {
    return this.stream.writableLength > MAX_FRAME_BYTES;
  }

  send(type: FrameType, id: number, body?: Uint8Array): void {
    if (this.stream.writableLength > 2 * MAX_PAYLOAD_BYTES) this.close('it stopped reading');
    if (this.open) this.stream.write(encodeFrame(type, id, body));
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
    this.onClose(reason);
  }
}
