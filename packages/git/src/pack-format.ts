import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import type { ObjectType } from './objects.ts';

const SIGNATURE = Buffer.from('PACK\0\0\0\x02', 'latin1');
const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 20;
const TYPE_CODES: Record<ObjectType, number> = { commit: 1, tree: 2, blob: 3 };

export interface PackedObject {
  type: ObjectType;
  content: Uint8Array;
}

const checksum = (bytes: Buffer): Buffer => createHash('sha1').update(bytes).digest();

export function countObjects(pack: Buffer): number {
  return pack.readUInt32BE(SIGNATURE.length);
}

export function isIntact(pack: Buffer): boolean {
  return (
    pack.length >= HEADER_BYTES + CHECKSUM_BYTES &&
    pack.subarray(0, SIGNATURE.length).equals(SIGNATURE) &&
    countObjects(pack) < pack.length &&
    checksum(pack.subarray(0, -CHECKSUM_BYTES)).equals(pack.subarray(-CHECKSUM_BYTES))
  );
}

/** A delta names its base by id or by relative offset, so the entries of several packs can simply follow one another. */
export function joinPacks(packs: Buffer[]): Buffer {
  const entries = packs.map((pack) => pack.subarray(HEADER_BYTES, -CHECKSUM_BYTES));
  return enclose(
    entries,
    packs.reduce((sum, pack) => sum + countObjects(pack), 0),
  );
}

/** Whole objects, with no deltas. For a few, this is far quicker than starting git. */
export function packOf(objects: PackedObject[]): Buffer {
  const entries = objects.flatMap((object) => [entryHead(object), deflateSync(object.content, { level: 1 })]);
  return enclose(entries, objects.length);
}

/** The type and the size's lowest four bits, then seven bits to a byte. The top bit says that another follows. */
function entryHead({ type, content }: PackedObject): Buffer {
  const bytes = [(TYPE_CODES[type] << 4) | (content.length & 0x0f)];
  for (let rest = content.length >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 0x7f);
  return Buffer.from(bytes.map((byte, at) => (at < bytes.length - 1 ? byte | 0x80 : byte)));
}

function enclose(entries: Buffer[], objects: number): Buffer {
  const count = Buffer.alloc(4);
  count.writeUInt32BE(objects);
  const body = Buffer.concat([SIGNATURE, count, ...entries]);
  return Buffer.concat([body, checksum(body)]);
}
