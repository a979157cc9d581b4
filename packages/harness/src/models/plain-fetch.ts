import { Readable } from 'node:stream';
import { viaProxy } from '@warrant/sandbox/upstream';
import { Agent, buildConnector, request } from 'undici';

/** A stream that never ends must not fill the worker's memory. */
const MOST_RESPONSE_BYTES = 512 * 1024 * 1024;
/** A `Response` with one of these may have no body. */
const BODILESS = new Set([204, 205, 304]);

/** Node's own fetch gives up after 300 s without headers or body; the idle limit alone decides here. */
const dispatcher = new Agent({
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveTimeout: 30_000,
  maxResponseSize: MOST_RESPONSE_BYTES,
  connect: viaProxy(buildConnector({})),
});

/**
 * Posts bytes, and follows no redirect. The real `fetch` also copies the conversation twice and passes it through web
 * streams, which costs more than all else that a worker does for a request.
 */
export async function plainFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  if (url instanceof Request || !(init.body instanceof Uint8Array)) throw new TypeError('Only bytes can be posted.');
  const { statusCode: status, ...answer } = await request(url, {
    dispatcher,
    method: 'POST',
    headers: { ...Object.fromEntries(new Headers(init.headers)), 'accept-encoding': 'identity' },
    body: init.body,
    signal: init.signal,
  });
  const headers = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (!BODILESS.has(status)) return new Response(Readable.toWeb(answer.body) as ReadableStream, { status, headers });
  await answer.body.dump();
  return new Response(null, { status, headers });
}
