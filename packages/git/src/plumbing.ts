// What a sandbox's guest shares with the worker. It starts no program, and imports nothing but Node.
export type { TreeEdit, TreeEntry } from './interface.ts';
export { ObjectReader } from './object-reader.ts';
export { idOf } from './objects.ts';
export { type PackedObject, packOf } from './pack-format.ts';
export { decodePath, encodePath } from './paths.ts';
export { TreeObjects } from './tree-objects.ts';
