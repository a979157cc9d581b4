import { createHash } from 'node:crypto';
import type { Reply, Turn } from '@warrant/protocol';
import { fieldsOf } from './json.ts';
import type { ModelRequest } from './model.ts';
import { plainText } from './plain-text.ts';
import { content, partsOf, type Reader, type Shown, shown } from './wire.ts';

const END = Buffer.from(']}');
/** What Gemini takes in place of a signature, on a call that it did not make. */
const UNSIGNED = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };
const LONGEST_OPENAI_ID = 40;

const encodeMessage = (message: object): Buffer => Buffer.from(`,${JSON.stringify(message)}`);

/** A turn never changes, so each is encoded once, and a long conversation costs one copy per step. */
export function chatEncoder(reader: Reader): (request: ModelRequest) => Buffer {
  const encoded = new WeakMap<Turn, { bytes: Buffer; after?: Buffer }>();

  return ({ system, turns, tools }) => {
    const opening = JSON.stringify({
      model: reader.model,
      stream: true,
      ...optionsFor(reader),
      ...(tools.length > 0 && {
        tools: tools.map(({ name, description, parameters }) => ({
          type: 'function',
          function: { name, description, parameters },
        })),
      }),
      messages: [{ role: 'system', content: content(system) }],
    });
    const pieces: Buffer[] = [Buffer.from(opening.slice(0, -END.length))];
    const waiting: Buffer[] = [];
    for (const turn of turns) {
      let known = encoded.get(turn);
      if (!known) encoded.set(turn, (known = encodeTurn(turn, reader)));
      if (waiting.length > 0 && turn.role !== 'tool') pieces.push(...waiting.splice(0));
      pieces.push(known.bytes);
      if (known.after) waiting.push(known.after);
    }
    return Buffer.concat([...pieces, ...waiting, END]);
  };
}

function optionsFor({ usage, effort, preset, model }: Reader): object {
  const routed = preset === 'openrouter';
  return {
    ...(usage && { stream_options: { include_usage: true } }),
    ...(effort && (routed ? { reasoning: { effort } } : { reasoning_effort: effort })),
    // Claude caches only on request.
    ...(routed && model.startsWith('anthropic/') && { cache_control: { type: 'ephemeral' } }),
  };
}

const userMessage = ({ text, images }: Shown): object => ({
  role: 'user',
  content:
    images.length === 0
      ? text
      : [{ type: 'text', text }, ...images.map(({ url }) => ({ type: 'image_url', image_url: { url } }))],
});

/** A tool's message holds only text, so its pictures follow the last result of the step. */
function encodeTurn(turn: Turn, reader: Reader): { bytes: Buffer; after?: Buffer } {
  if (turn.role === 'assistant') return { bytes: encodeMessage(assistantMessage(turn.reply, reader)) };
  const { text, images } = shown(turn, reader);
  if (turn.role === 'user') return { bytes: encodeMessage(userMessage({ text, images })) };
  const id = idFor(turn.wireId, reader);
  return {
    bytes: encodeMessage({ role: 'tool', tool_call_id: id, content: text }),
    ...(images.length > 0 && { after: encodeMessage(userMessage({ text: `From the call ${id}:`, images })) }),
  };
}

/** Another provider's id may be longer than OpenAI takes. */
const idFor = (wireId: string, { preset }: Reader): string =>
  wireId.length > LONGEST_OPENAI_ID && (preset === 'openai' || preset === 'azure')
    ? createHash('sha256').update(wireId).digest('hex').slice(0, LONGEST_OPENAI_ID)
    : wireId;

function reasoningFields(reply: Reply, reader: Reader): object {
  const thought = partsOf(reply, 'chat', reader).find((part) => part.type === 'thought');
  if (thought) return fieldsOf(thought.json);
  if (reply.reasoning !== undefined && reader.owns(reply)) return { reasoning_content: plainText(reply.reasoning) };
  // DeepSeek demands the field beside every call, even one that another model made.
  return reader.preset === 'deepseek' && reply.calls.length > 0 ? { reasoning_content: '' } : {};
}

function assistantMessage(reply: Reply, reader: Reader): object {
  const { text, calls } = reply;
  const extras = partsOf(reply, 'chat', reader).filter((part) => part.type === 'call');
  return {
    role: 'assistant',
    content: calls.length > 0 && !text.trim() ? null : content(text),
    ...reasoningFields(reply, reader),
    ...(calls.length > 0 && {
      tool_calls: calls.map((call, at) => ({
        id: idFor(call.wireId, reader),
        type: 'function',
        function: { name: call.name, arguments: call.arguments },
        ...(reader.preset === 'gemini' && at === 0 && UNSIGNED),
        ...fieldsOf(extras.find(({ index }) => index === at)?.json),
      })),
    }),
  };
}
