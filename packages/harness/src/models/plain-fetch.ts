import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { viaProxy } from '@warrant/sandbox/upstream';
import { Agent, buildConnector, request } from 'undici';
import { abortable } from '../abortable.ts';

/** A stream that never ends must not fill the worker's memory. */
const MOST_RESPONSE_BYTES = 512 * 1024 * 1024;
/** A `Response` with one of these may have no body. */
const BODILESS = new Set([204, 205, 304]);
/** None is asked for, but some gateways pass on a provider's compressed answer regardless. */
const DECODERS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** Node's own fetch gives up after 300 s without headers or body; the idle limit alone decides here. */
const dispatcher = new Agent({
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveTimeout: 30_000,
  maxResponseSize: MOST_RESPONSE_BYTES,
  connect: viaProxy(buildConnector({})),
});

/** Not `Readable.toWeb`: cancelled while more of the body waits, that throws where nothing can catch it. */
export function webStreamOf(body: Readable): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array, undefined> = body[Symbol.asyncIterator]();
  return new ReadableStream({
    // A body can fail before its first read, which then reports it.
    start: () => void body.on('error', () => {}),
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void body.destroy(),
  });
}

/**
 * Posts bytes, and follows no redirect. The real `fetch` also copies the conversation twice and passes it through web
 * streams, which costs more than all else that a worker does for a request.
 */
export async function plainFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  if (url instanceof Request || !(init.body instanceof Uint8Array)) throw new TypeError('Only bytes can be posted.');
  const sent = request(url, {
    dispatcher,
    method: 'POST',
    headers: { ...Object.fromEntries(new Headers(init.headers)), 'accept-encoding': 'identity' },
    body: init.body,
    signal: init.signal,
  });
  // undici heeds the signal only once it has a connection, which a silent host or proxy puts off for many seconds.
  const { statusCode: status, ...answer } = await (init.signal ? abortable(sent, init.signal) : sent);
  const headers = new Headers();
  // undici reads a value as UTF-8, and `Headers` takes one character for each byte.
  for (const [name, value] of Object.entries(answer.headers))
    headers.set(name, Buffer.from(String(value)).toString('latin1'));
  if (BODILESS.has(status)) {
    await answer.body.dump();
    return new Response(null, { status, headers });
  }
  const decoder = DECODERS.get(headers.get('content-encoding')?.toLowerCase());
  // A failure of either stream reaches the reader through the decoder.
  const body = decoder ? pipeline(answer.body, decoder(), () => {}) : answer.body;
  const response = new Response(webStreamOf(body), { status: Math.min(status, 599), headers });
  // Some gateways answer with a status such as 999, which the constructor refuses.
  return status > 599 ? Object.defineProperty(response, 'status', { value: status }) : response;
}
