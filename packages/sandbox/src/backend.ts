import { existsSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { shippedPath } from '@warrant/config';
import {
  type SandboxDriver,
  type SandboxListing,
  type SandboxSpec,
  SandboxUnavailable,
  type Sidecar,
} from './interface.ts';
import type { Place, Sharing, Store } from './store/store.ts';

/** A guest that no worker has spoken to for this long exits. Its task goes on from the last saved tree. */
export const ORPHAN_MS = 6 * 3_600_000;

export const LAST_WORDS_LENGTH = 2000;

/** A guest that has just been started. */
export interface Launched {
  stream: Duplex;
  /** What it said, if it failed to start. */
  lastWords(): string;
}

/** All that differs between the drivers: how a guest is confined, reached and stopped. */
export interface Backend {
  readonly name: SandboxDriver['name'];
  readonly store: Store;
  sharing(): Promise<Sharing>;
  imageId(image: string | null): Promise<string>;
  /** Starts a guest on these files, and connects to it. */
  launch(spec: SandboxSpec, place: Place): Promise<Launched>;
  startSidecar(name: string, sidecar: Sidecar): Promise<void>;
  /** Null if no guest of this name is running. */
  connect(name: string): Promise<Duplex | null>;
  /** Resolves once every process of the sandbox is gone. */
  stop(name: string): Promise<void>;
  /** Sandboxes that exist outside the store. */
  list(): Promise<SandboxListing[]>;
  checkEngine?: SandboxDriver['checkEngine'];
  close(): Promise<void>;
}

export function guestBundle(): string {
  const path = shippedPath('dist', 'guest.cjs');
  if (existsSync(path)) return path;
  throw new SandboxUnavailable(`The sandbox's guest program is missing from ${path}. Run \`npm run build\`.`);
}
