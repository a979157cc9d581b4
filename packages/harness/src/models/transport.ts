import OpenAI, { APIError } from 'openai';
import { _iterSSEMessages as serverEvents } from 'openai/core/streaming';
import { Complaint, titleOf } from './complaint.ts';
import { type Endpoint, quotable } from './endpoint.ts';
import { notAnApi } from './faults.ts';
import type { IdleLimit } from './idle-limit.ts';
import { parseJson } from './json.ts';
import { ModelError } from './model.ts';
import { plainFetch } from './plain-fetch.ts';
import type { Assembly } from './wire.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const MAX_DOCUMENT_CHARS = 32_000_000;
/** Reading on to the stream's end keeps the connection for the next request, but some servers never end it. */
const LINGER_MS = 200;

class Client extends OpenAI {
  /** The package keeps only a body's `error` field, and many servers put their words elsewhere. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const location = headers.get('location')?.split('?')[0];
    const complaint = new Complaint(status, location ? `redirected to ${location}` : (body ?? text), headers);
    return Object.assign(new APIError(status, undefined, undefined, headers), { cause: complaint });
  }
}

const client = new Client({
  // Each request brings its own address and key. Unset, these would be read from the environment.
  apiKey: 'unused',
  adminAPIKey: null,
  organization: null,
  project: null,
  maxRetries: 0,
  timeout: LONGEST_TIMER_MS,
  logLevel: 'off',
  fetch: plainFetch,
});

/** Sends one request and feeds its answer to the assembly. Throws `Complaint`, `ModelError` or a network error. */
export async function exchange(endpoint: Endpoint, body: Buffer, reply: Assembly, idle: IdleLimit): Promise<void> {
  const headers = { 'content-type': 'application/json', authorization: null, ...endpoint.headers };
  const response = await client
    .post(endpoint.url, { body, headers, signal: idle.signal })
    .asResponse()
    .catch((error: unknown) => {
      throw error instanceof APIError && error.cause instanceof Complaint ? error.cause : error;
    });
  if (response.headers.get('content-type')?.includes('event-stream')) return readEvents(response, reply, idle);

  const text = await readDocument(response, idle);
  if (/^(data:|event:|:)/.test(text)) return readEvents(new Response(text), reply, idle);
  const document = parseJson(text);
  if (document === undefined && /^(\{|$)/.test(text)) return;
  if (text.startsWith('{') && reply.addWhole(document)) return;
  throw notAnApi(endpoint, `it sent ${quotable(titleOf(text) ?? text, endpoint)}`);
}

async function readEvents(response: Response, reply: Assembly, idle: IdleLimit): Promise<void> {
  let done = false;
  try {
    for await (const { event, data } of serverEvents(response, new AbortController())) {
      if (done) continue;
      if (event === 'error') throw new Complaint(null, parseJson(data) ?? data);
      if (data.trimStart().startsWith('{') && reply.add(parseJson(data))) idle.restart();
      done = data.startsWith('[DONE]') || reply.closed === true;
      if (done) idle.shorten(LINGER_MS);
    }
  } catch (error) {
    // A connection lost after the finish reason costs only the usage.
    if (error instanceof Complaint || error instanceof ModelError || !(done || reply.finished)) throw error;
  }
}

async function readDocument(response: Response, idle: IdleLimit): Promise<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    text += part.value;
    if (text.length > MAX_DOCUMENT_CHARS) break;
    if (/^[^:\s]/m.test(part.value)) idle.restart();
  }
  await reader?.cancel();
  return text.trimStart();
}
