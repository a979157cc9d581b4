import { Duplex, PassThrough } from 'node:stream';
import { messageOf as wordsOf } from '@warrant/protocol';
import type Docker from 'dockerode';
import { EngineLink } from './link.ts';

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
export function stdioOf(docker: Docker, socket: Duplex): Duplex {
  const output = new PassThrough();
  docker.modem.demuxStream(socket, output, new PassThrough().resume());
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
  const path = `/containers/${id}/attach?stream=1&stdin=1&stdout=1&stderr=1`;
  const request = { path, method: 'POST', file: Buffer.alloc(0), hijack: true, isStream: true, statusCodes: {} };
  return new Promise((resolve, reject) => {
    docker.modem.dial(request, (error, socket) => (socket instanceof Duplex ? resolve(socket) : reject(error)));
  });
}

/** The end of a container's log. */
export async function logOf(container: Docker.Container): Promise<string> {
  const mixed = await container.logs({ stdout: true, stderr: true, tail: 20 });
  const parts: string[] = [];
  for (let at = 0; at + 8 <= mixed.length; at += 8 + mixed.readUInt32BE(at + 4)) {
    parts.push(mixed.toString('utf8', at + 8, at + 8 + mixed.readUInt32BE(at + 4)));
  }
  return parts.join('').trim().slice(-2000);
}
