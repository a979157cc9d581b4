import { once } from 'node:events';
import { createServer } from 'node:net';
import { Readable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { Reply } from '@warrant/protocol';
import { bash, delta, sendError, sendEvents, sendStream, startModel } from '@warrant/testing/model';
import fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { chatModel } from '../src/models/connect.ts';
import { droppedInputWarning } from '../src/models/dropped-input.ts';
import { endpointOf } from '../src/models/endpoint.ts';
import { webStreamOf } from '../src/models/plain-fetch.ts';

const server = await startModel();
afterAll(() => server.stop());

const KEY = 'key-of-this-test-0123456789';
const tools = [{ name: 'bash', description: 'Runs a command.', parameters: { type: 'object' } }];

function connect(step, settings = {}) {
  const seen = [];
  const script = server.script([(exchange) => (seen.push(exchange.raw), step(exchange))]);
  const options = { provider: 'main', baseUrl: server.url, apiKey: KEY, model: 'm1', idleMs: 20_000, ...settings };
  const model = chatModel(options);
  const request = (turns) => ({ system: 'Work.', turns: [{ role: 'user', text: script.tag }, ...turns], tools });
  const ask = (turns = [], more = {}, asked = model) =>
    asked.ask(request(turns), { step: 7, signal: new AbortController().signal, ...more });
  return { ask, script, seen, options };
}

const streamed = (events) => connect(({ response }) => sendStream(response, events)).ask();
const failure = (step, settings?) =>
  connect(step, settings)
    .ask()
    .then(
      () => expect.unreachable(),
      (error) => error,
    );
const document =
  (status, type, body) =>
  ({ response }) =>
    void response.writeHead(status, { 'content-type': type }).end(body);
const piece = (fields, name, args) => delta({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
const END = delta({}, 'tool_calls');
const [A, B] = ['{"command":"a"}', '{"command":"b"}'];

describe('assembling calls', () => {
  test.each([
    ['no index', [piece({ id: 'x' }, 'bash', '{"comm'), piece({}, null, 'and":"a"}'), piece({ id: 'y' }, 'bash', B)]],
    ['neither index nor id', [piece({}, 'bash', ''), piece({}, null, A), piece({}, 'bash', ''), piece({}, null, B)]],
    [
      'interleaved indexes from 1',
      [
        piece({ index: 1 }, 'bash', '{'),
        piece({ index: 2 }, 'bash', '{'),
        piece({ index: 1 }, null, A.slice(1)),
        piece({ index: 2 }, null, B.slice(1)),
      ],
    ],
    [
      'interleaved ids',
      [
        piece({ id: 'x' }, 'bash', ''),
        piece({ id: 'y' }, 'bash', ''),
        piece({ id: 'x' }, null, A),
        piece({ id: 'y' }, null, B),
      ],
    ],
    ['index 0 throughout', [piece({ index: 0, id: 'x' }, 'bash', A), piece({ index: 0, id: 'y' }, 'bash', B)]],
    ['one id for both', [piece({ index: 0, id: 'x' }, 'bash', A), piece({ index: 1, id: 'x' }, 'bash', B)]],
    [
      'the name on every piece',
      [
        piece({ index: 0, id: 'x' }, 'bash', '{'),
        piece({ index: 0, id: 'x' }, 'bash', A.slice(1)),
        piece({ index: 0, id: 'x' }, 'bash', ''),
        piece({ index: 1 }, 'bash', B),
      ],
    ],
    [
      'a new id on every piece',
      [
        piece({ index: 0, id: 'x' }, 'bash', '{'),
        piece({ index: 0, id: 'z' }, '', A.slice(1)),
        piece({ index: 1 }, 'bash', B),
      ],
    ],
    [
      'a name in two pieces',
      [piece({ index: 0 }, 'ba', ''), piece({ index: 0 }, 'sh', A), piece({ index: 1 }, 'bash', B)],
    ],
    [
      'arguments as objects',
      [piece({ index: 0 }, 'bash', { command: 'a' }), piece({ index: 1 }, 'bash', { command: 'b' })],
    ],
  ])('two calls sent with %s come out whole and distinct', async (_, events) => {
    const { calls } = Reply.parse(await streamed([...events, END]));
    expect(calls).toEqual([
      { id: '7.0', wireId: expect.any(String), name: 'bash', arguments: A },
      { id: '7.1', wireId: expect.any(String), name: 'bash', arguments: B },
    ]);
    expect(calls[0].wireId).not.toBe(calls[1].wireId);
  });

  test('arguments survive being split anywhere', async () => {
    const property = fc.asyncProperty(
      fc.string({ unit: 'binary' }),
      fc.integer({ min: 1, max: 9 }),
      async (command, size) => {
        const parts = JSON.stringify({ command }).match(new RegExp(`[^]{1,${size}}`, 'g'));
        const { calls } = await streamed([...parts.map((part) => piece({ index: 0 }, 'bash', part)), END]);
        expect(calls.map((call) => JSON.parse(call.arguments))).toEqual([{ command }]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('a usable id is kept, and a repeated one is replaced', async () => {
    const id = 'functions.bash:0';
    const { calls } = await streamed([piece({ index: 0, id }, 'bash', A), piece({ index: 1, id }, 'bash', A), END]);
    expect(calls.map(({ wireId }) => wireId)).toEqual([id, expect.stringMatching(/^[a-z0-9]{9}$/)]);
  });

  test('arguments that were encoded twice are unwrapped', async () => {
    const { calls } = await streamed([piece({ index: 0, id: 'x' }, 'bash', JSON.stringify(A)), END]);
    expect(calls).toEqual([{ id: '7.0', wireId: 'x', name: 'bash', arguments: A }]);
  });

  test('empty arguments are an empty object, and stop does not hide the call', async () => {
    const { calls } = await streamed([piece({ index: 0, id: 'x' }, 'bash', ''), delta({}, 'stop')]);
    expect(calls).toEqual([{ id: '7.0', wireId: 'x', name: 'bash', arguments: '{}' }]);
  });

  test.each([
    ['{"command":"rm -rf bui', 'length', /output limit/],
    ['', 'length', /output limit/],
    ['{"command":"rm -rf bui', 'tool_calls', /cut short/],
    ['{"command":"a"', 'tool_calls', /cut short/],
    ['{"command":', 'tool_calls', /cut short/],
    [JSON.stringify('{"command":"rm -rf bui'), 'tool_calls', /cut short/],
    ["{'command':'a'}", 'tool_calls', /^The arguments are not a valid JSON object: /],
    ['[1]', 'stop', /JSON object/],
  ])('the arguments %j, ended by %s, are a defect that spares the call before', async (json, reason, defect) => {
    const { calls } = await streamed([
      piece({ index: 0 }, 'bash', A),
      piece({ index: 1 }, 'bash', json),
      delta({}, reason),
    ]);
    expect(calls[0].defect).toBeUndefined();
    expect(calls[1]).toMatchObject({ arguments: '{}', defect: expect.stringMatching(defect) });
  });
});

describe('text and usage', () => {
  test('NUL and lone surrogates leave the text, a split pair is joined, and arguments keep their value', async () => {
    const events = [
      delta({ content: 'a\0\uD83D' }),
      delta({ content: '\uDE00\uDC00' }),
      piece({}, 'bash', '{"c":"\\u0000\uD800"}'),
      END,
    ];
    let shown = '';
    const reply = await connect(({ response }) => sendStream(response, events)).ask([], {
      onText: (text) => (shown += text),
    });
    expect([reply.text, shown]).toEqual(['a�😀�', 'a�😀�']);
    expect(reply.calls[0].arguments).toBe('{"c":"\\u0000\\ud800"}');
  });

  test('the last usage counts, and none is unknown', async () => {
    const usage = (output) => ({
      prompt_tokens: 9,
      completion_tokens: output,
      prompt_tokens_details: { cached_tokens: 4 },
    });
    const reply = await streamed([
      { ...delta({ content: 'a' }), usage: usage(1) },
      delta({}, 'stop'),
      { usage: usage(2) },
      { usage: null },
    ]);
    expect(reply.usage).toEqual({ input: 9, output: 2, cached: 4 });
    expect((await streamed([delta({ content: 'a' }, 'stop')])).usage).toBeNull();
  });

  test('a whole completion, or a stream with the wrong content type, is read', async () => {
    const message = {
      content: 'hi',
      tool_calls: [A, B].map((json) => ({ function: { name: 'bash', arguments: json } })),
    };
    const whole = await connect(document(200, 'application/json', JSON.stringify({ choices: [{ message }] }))).ask();
    expect(whole).toMatchObject({ text: 'hi', calls: [{ arguments: A }, { arguments: B }] });
    const events = `data: ${JSON.stringify(delta({ content: 'hi' }, 'stop'))}\n\n`;
    expect((await connect(document(200, 'text/plain', events)).ask()).text).toBe('hi');
  });

  test.each([
    ['a header that is not ASCII', { 'x-region': 'Zürich' }, (bytes) => bytes],
    ['gzip that was not asked for', { 'content-encoding': 'gzip' }, gzipSync],
    ['Brotli that was not asked for', { 'content-encoding': 'br' }, brotliCompressSync],
  ])('a reply with %s is read', async (_, headers, encode) => {
    const body = encode(Buffer.from(`data: ${JSON.stringify(delta({ content: 'Done.' }, 'stop'))}\n\n`));
    const { ask } = connect(({ response }) => void response.writeHead(200, headers).end(body));
    expect(await ask()).toMatchObject({ text: 'Done.' });
  });

  test('a finished reply counts although the stream stays open', async () => {
    const { ask } = connect(({ response }) => {
      sendEvents(response, [delta({ content: 'hi' }, 'stop')]);
      response.write('data: [DONE]\n\n');
    });
    expect((await ask()).text).toBe('hi');
  });

  test('a server that counts far less input than it was sent earns a warning that names its setting', () => {
    const request = { system: '', tools, turns: [{ role: 'user', text: 'word '.repeat(6000) }] };
    expect(droppedInputWarning(request, { input: 4096, output: 1, cached: null })).toMatch(/num_ctx/);
    expect(droppedInputWarning(request, { input: 6100, output: 1, cached: null })).toBeNull();
    expect(droppedInputWarning(request, null)).toBeNull();
  });
});

describe('requests', () => {
  const thinking = ({ response }) =>
    sendStream(response, [delta({ reasoning_content: 'hm' }), piece({ id: 'x' }, 'bash', A), END]);
  const history = (reply) => [
    { role: 'assistant', reply },
    { role: 'tool', wireId: 'x', text: 'a\0\uD800' },
  ];

  test('reasoning goes back only to the provider and model that wrote it', async () => {
    const { ask, script, options } = connect(thinking);
    const turns = history(await ask());
    for (const other of [{}, { model: 'm2' }, { provider: 'spare' }])
      await ask(turns, {}, chatModel({ ...options, ...other }));
    expect(script.requests.slice(1).map(({ messages }) => messages[2].reasoning_content)).toEqual([
      'hm',
      undefined,
      undefined,
    ]);
    expect(script.result(0)).toBe('a��');
  });

  test('each body extends the one before, and is the same after a restart', async () => {
    const { ask, seen, options } = connect(thinking);
    const turns = history(await ask());
    await ask(turns);
    await ask(structuredClone(turns), {}, chatModel(options));
    expect(seen[1].body.startsWith(seen[0].body.slice(0, -2))).toBe(true);
    expect(seen[2].body).toBe(seen[1].body);
  });

  test('an empty reply can be sent back to a strict provider', async () => {
    const { ask } = connect(() => ({}));
    const reply = await ask();
    expect(
      await ask([
        { role: 'assistant', reply },
        { role: 'user', text: 'Go on.' },
      ]),
    ).toMatchObject({ text: '', calls: [] });
  });

  test.each([`${server.url}/`, ` ${server.url}/chat/completions/\n`, server.url.slice(0, -3), server.url.slice(7)])(
    'a base URL works as pasted (%#)',
    async (baseUrl) => {
      const { ask, seen } = connect(() => bash('a'), { baseUrl, apiKey: ` Bearer ${KEY}\n` });
      await ask();
      expect(seen).toMatchObject([{ url: '/v1/chat/completions', headers: { authorization: `Bearer ${KEY}` } }]);
    },
  );

  test('no key means no authorization header, and a query is kept', async () => {
    const { ask, seen } = connect(() => bash('a'), { apiKey: undefined, baseUrl: `${server.url}?api-version=1` });
    await ask();
    expect(seen[0].url).toBe('/v1/chat/completions?api-version=1');
    expect(seen[0].headers).not.toHaveProperty('authorization');
  });

  test('an address or key that cannot be sent is explained', () => {
    expect(() => endpointOf('not an address', '')).toThrow(/base URL/);
    expect(() => endpointOf(server.url, 'abc…xyz')).toThrow(/Copy it/);
  });

  test('a provider that refuses to report usage is not asked again', async () => {
    const { ask } = connect(({ request, response }) =>
      request.stream_options ? sendError(response, 400, { message: 'Unknown field: stream_options' }) : bash('a'),
    );
    await expect(ask()).rejects.toMatchObject({ fault: 'transient' });
    expect((await ask()).calls).toHaveLength(1);
  });
});

describe('faults', () => {
  test.each([
    [429, { error: { code: 'insufficient_quota', message: 'Rate limit reached' } }, 'quota'],
    [402, { error: 'Pay up' }, 'quota'],
    [400, { error: { message: 'Your credit balance is too low' } }, 'quota'],
    [429, [{ error: { status: 'RESOURCE_EXHAUSTED', message: 'You exceeded your current quota' } }], 'transient'],
    [429, { message: 'Too many tokens, slow down' }, 'transient'],
    [400, { error: { code: 'context_length_exceeded' } }, 'overflow'],
    [400, { object: 'error', message: "This model's maximum context length is 8192 tokens" }, 'overflow'],
    [400, { error: { message: 'prompt is too long: 210000 tokens > 200000 maximum' } }, 'overflow'],
    [
      400,
      [{ error: { message: 'The input token count (9) exceeds the maximum number of tokens allowed (8)' } }],
      'overflow',
    ],
    [500, { error: { message: 'the request exceeds the available context size' } }, 'overflow'],
    [413, {}, 'overflow'],
    [400, { error: { message: 'API key not valid' } }, 'credentials'],
    [403, { detail: 'Forbidden' }, 'credentials'],
    [400, { error: { message: 'tools are not supported' } }, 'refused'],
    [503, {}, 'transient'],
    [200, { error: { code: 'insufficient_quota' } }, 'quota'],
  ])('%i %j is %s, after one request', async (status, body, fault) => {
    const { ask, seen } = connect(document(status, 'application/json', JSON.stringify(body)));
    await expect(ask()).rejects.toMatchObject({ fault });
    expect(seen).toHaveLength(1);
  });

  test.each([
    [{ error: { code: 502, message: 'Upstream overloaded' } }, 'transient'],
    [{ error: { code: 402, message: 'No' } }, 'quota'],
    [{ choices: [{ error: { code: 'context_length_exceeded' } }] }, 'overflow'],
    [delta({}, 'error'), 'transient'],
    [delta({}, 'content_filter'), 'refused'],
    [delta({ content: ' a reply' }), 'transient'],
  ])('a stream whose last event is %j is dropped as %s', async (last, fault) => {
    await expect(streamed([delta({ content: 'half' }), last])).rejects.toMatchObject({ fault });
  });

  test('a cut connection is transient', async () => {
    const error = await failure(async ({ response }) => {
      sendEvents(response, [piece({}, 'bash', '{"c')]);
      await sleep(20);
      response.destroy();
    });
    expect(error).toMatchObject({ fault: 'transient', message: expect.stringMatching(/was cut/) });
  });

  test('an answer that is dropped while more of it waits is closed, and throws nothing later', async () => {
    const body = new Readable({ read: () => body.push(Buffer.alloc(100_000)) });
    const reader = webStreamOf(body).getReader();
    await nextTurn();
    await reader.read();
    await reader.cancel();
    // Vitest fails the run on an uncaught exception.
    await nextTurn();
    expect(body.destroyed).toBe(true);
  });

  test('Retry-After is read as seconds or as a date', async () => {
    const wait = async (value) =>
      (await failure(({ response }) => sendError(response, 429, {}, { 'retry-after': value }))).retryAfterMs;
    expect(await wait('3')).toBe(3000);
    expect(await wait(new Date(Date.now() + 3 * 86_400_000).toUTCString())).toBeGreaterThan(2 * 86_400_000);
    expect(await wait('soon')).toBeNull();
  });

  test.each([
    ['7m12.5s', 432_500],
    ['2h0m1s', 7_201_000],
    ['1 hour and 5 minutes', 3_900_000],
    ['20ms', 20],
    ['250 milliseconds', 250],
    ['3 Seconds', 3000],
    ['2 months', null],
  ])('a wait of %s is read from the words', async (wait, ms) => {
    const message = `Rate limit reached. Please try again in ${wait}. 5 minutes of use remain.`;
    expect((await failure(({ response }) => sendError(response, 429, { message }))).retryAfterMs).toBe(ms);
  });

  test('a wrong key is named and never shown', async () => {
    const error = await failure(({ response }) =>
      sendError(response, 401, { message: `Bad key ${KEY} (key-of****6789)` }),
    );
    expect(error).toMatchObject({
      fault: 'credentials',
      message: expect.stringMatching(/rejected the API key.*Check/),
    });
    expect(error.message).not.toMatch(/key-of|6789/);
  });

  test('an unknown model, a web page and a redirect each say what to check', async () => {
    const missing = await failure(({ response }) => sendError(response, 404, { message: 'model "m1" not found' }));
    expect(missing.message).toMatch(/no model named m1.*Check the name/);
    const page = await failure(document(200, 'text/html', '<!doctype html><title>Sign in</title>'));
    expect(page).toMatchObject({ fault: 'refused', message: expect.stringMatching(/titled Sign in.*base URL/) });
    const moved = await failure(({ response }) => void response.writeHead(307, { location: '/login' }).end());
    expect(moved.message).toMatch(/redirected to \/login.*base URL/);
  });

  test('a status beyond those that HTTP defines is an outage, told in the server’s words', async () => {
    const error = await failure(({ response }) => sendError(response, 999, { message: 'Gateway says no' }));
    expect(error).toMatchObject({ fault: 'transient', message: expect.stringContaining('(999: Gateway says no)') });
  });

  test('a cancel does not wait for a connection that is still being made', async () => {
    const mute = createServer();
    await once(mute.listen(0, '127.0.0.1'), 'listening');
    const cancel = new AbortController();
    const { ask } = connect(() => {}, { baseUrl: `https://127.0.0.1:${mute.address().port}/v1` });
    const asked = ask([], { signal: cancel.signal }).catch((error) => error);
    const [socket] = await once(mute, 'connection');
    onTestFinished(() => void (socket.destroy(), mute.close()));
    cancel.abort(new Error('Cancelled.'));
    expect(await Promise.race([asked, nextTurn('still waiting')])).toBe(cancel.signal.reason);
  });

  test('a stopped server is named by its address', async () => {
    const stopped = await startModel();
    await stopped.stop();
    const { message } = await failure(() => ({}), { baseUrl: stopped.url });
    expect(message).toContain(`${stopped.url}/chat/completions: the connection was refused. Check`);
  });

  test.each([': still here\n\n', 'event: ping\ndata: {}\n\n', null])(
    'keep-alives (%j) do not hold off the idle limit',
    async (ping) => {
      const step = ({ response }) => {
        if (!ping) return;
        sendEvents(response, []);
        const timer = setInterval(() => response.write(ping), 20);
        response.on('close', () => clearInterval(timer));
      };
      expect(await failure(step, { idleMs: 200 })).toMatchObject({
        fault: 'transient',
        message: expect.stringMatching(/sent nothing/),
      });
    },
  );

  test("an abort in mid-stream throws the signal's reason", async () => {
    const controller = new AbortController();
    const reason = new Error('cancelled');
    const { ask } = connect(({ response }) => sendEvents(response, [delta({ content: 'a' })]));
    await expect(ask([], { signal: controller.signal, onText: () => controller.abort(reason) })).rejects.toBe(reason);
  });
});
