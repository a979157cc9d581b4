import { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { encodeFrame } from '../wire/frames.ts';

/** The stream to the worker that started this guest. The engine keeps it open while the container lives, hence the goodbye. */
export function streamOfPipes(pipes: { input: number; output: number }): Duplex {
  const input = new Socket({ fd: pipes.input, readable: true, writable: false });
  const output = new Socket({ fd: pipes.output, readable: false, writable: true });
  const stream = new Duplex({
    read: () => undefined,
    write: (bytes: Buffer, _encoding, done) => void output.write(bytes, done),
    destroy: (_error, done) => {
      // What a worker that is shut out still sends must be read, or the engine would wait to deliver it.
      input.removeAllListeners('data').resume();
      output.end(encodeFrame('goodbye', 0));
      done(null);
    },
  });
  input.on('data', (bytes: Buffer) => stream.push(bytes));
  input.on('end', () => stream.destroy());
  for (const pipe of [input, output]) pipe.on('error', () => stream.destroy());
  return stream;
}
