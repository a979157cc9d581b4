import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { Observer } from '../src/observe/observer.ts';

const FAILED = 2;

/** The tool spans that a collector gets for one tenure's events, each with whether it failed. */
async function toolSpansOf(events, inherited = []) {
  const collector = createServer();
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => collector.close().closeAllConnections());
  const received = once(collector, 'request').then(([request, response]) =>
    json(request).finally(() => response.end('{}')),
  );
  const config = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` };
  const observer = await Observer.open(config, 'worker', pino({ level: 'silent' }));
  const watch = observer.watch({ task: 'task', teamId: 'team', epoch: 1 });
  watch.inherit(inherited);
  watch.appended(events);
  watch.end(false);
  await observer.close();
  return (await received).resourceSpans[0].scopeSpans[0].spans
    .filter(({ name }) => name.startsWith('execute_tool'))
    .map(({ name, status }) => [name.split(' ')[1], status.code === FAILED]);
}

const replied = (...names) => ({
  type: 'model.replied',
  reply: { calls: names.map((name) => ({ id: name, name })), model: { provider: 'p', name: 'm' }, durationMs: 1 },
});
const started = (call) => ({ type: 'tool.started', call });
const finished = (call) => ({ type: 'tool.finished', call, result: { ok: true, text: '' } });
const ENDED = { type: 'task.ended', outcome: 'cancelled', cause: 'person' };

test.each([ENDED, { type: 'task.restored' }, { type: 'attempt.ended' }, { type: 'feature.failed' }])(
  'a call that $type cuts short has one failed span, and the call behind it has none',
  async (event) => {
    const events = [replied('read', 'bash', 'edit'), finished('read'), started('bash'), event, ENDED];
    expect(await toolSpansOf(events)).toEqual([
      ['read', false],
      ['bash', true],
    ]);
  },
);

test('a call that logs no start has a span when it is cancelled, and none while it waits for a person', async () => {
  expect(await toolSpansOf([replied('finish'), ENDED])).toEqual([['finish', true]]);
  const asked = { type: 'approval.requested', approval: { id: 'a', call: 'bash' } };
  expect(await toolSpansOf([replied('bash'), asked, ENDED])).toEqual([]);
});

test('a call that an earlier worker left keeps its name, and has no span if it is never made', async () => {
  const left = ['bash', 'edit'].map((name) => ({ call: { id: name, name }, started: false }));
  expect(await toolSpansOf([started('bash'), finished('bash'), ENDED], left)).toEqual([['bash', false]]);
});
