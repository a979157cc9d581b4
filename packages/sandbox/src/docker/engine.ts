import { Duplex, PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { messageOf as wordsOf } from '@warrant/protocol';
import type Docker from 'dockerode';
import { pack } from 'tar-stream';
import { z } from 'zod';
import { LAST_WORDS_LENGTH } from '../backend.ts';
import { EngineLink } from './link.ts';

const Exit = z.object({ StatusCode: z.int() });

/** dockerode ends an engine's refusal with a space. */
export const messageOf = (error: unknown): string => wordsOf(error).trim();

/** The HTTP status of an engine's refusal. */
export function statusOf(error: unknown): unknown {
  return error instanceof Error && 'statusCode' in error ? error.statusCode : undefined;
}

/** For `catch`: null where the thing is not there. */
export function ifMissing(error: unknown): null {
  if (statusOf(error) === 404) return null;
  throw error;
}

/** Throws `SandboxUnavailable` unless an engine answers. */
export async function connectEngine(host: string | undefined): Promise<Docker> {
  return (await EngineLink.open(host)).docker;
}

/** A process's standard input and output, out of the stream in which the engine mixes them with its errors. */
export function stdioOf(docker: Docker, socket: Duplex, onErrors: (text: string) => void = () => undefined): Duplex {
  const output = new PassThrough();
  docker.modem.demuxStream(socket, output, new PassThrough({ encoding: 'utf8' }).on('data', onErrors));
  const stdio = new Duplex({
    read: () => undefined,
    write: (bytes: Buffer, _encoding, done) => void socket.write(bytes, done),
    destroy: (_error, done) => {
      socket.destroy();
      done(null);
    },
  });
  output.on('data', (bytes: Buffer) => stdio.push(bytes));
  for (const event of ['error', 'end', 'close']) socket.on(event, () => stdio.destroy());
  return stdio;
}

/** dockerode's own `attach` also sends its options as a body, which the engine passes to the container as input. */
export function attach(docker: Docker, id: string): Promise<Duplex> {
  // `dial` cuts off a query's last character.
  const path = `/containers/${id}/attach?stream=1&stdin=1&stdout=1&stderr=1&`;
  const request = { path, method: 'POST', file: Buffer.alloc(0), hijack: true, isStream: true, statusCodes: {} };
  return new Promise((resolve, reject) => {
    docker.modem.dial(request, (error, socket) => (socket instanceof Duplex ? resolve(socket) : reject(error)));
  });
}

/** Writes files, by their paths under the root, into a container that has not started. */
export async function putFiles(container: Docker.Container, files: [string, Buffer | string][]): Promise<void> {
  const archive = pack();
  for (const [name, content] of files) archive.entry({ name, mode: 0o644 }, content);
  archive.finalize();
  await container.putArchive(await buffer(archive), { path: '/' });
}

/** Runs a container to its end. */
export async function succeeds(container: Docker.Container): Promise<boolean> {
  await container.start();
  return Exit.parse(await container.wait()).StatusCode === 0;
}

/** The end of a container's log. */
export async function logOf(container: Docker.Container): Promise<string> {
  const mixed = await container.logs({ stdout: true, stderr: true, tail: 20 });
  const parts: string[] = [];
  for (let at = 0; at + 8 <= mixed.length; at += 8 + mixed.readUInt32BE(at + 4)) {
    parts.push(mixed.toString('utf8', at + 8, at + 8 + mixed.readUInt32BE(at + 4)));
  }
  return parts.join('').trim().slice(-LAST_WORDS_LENGTH);
}
