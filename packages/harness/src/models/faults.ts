import { WIRE_NAMES } from '@warrant/protocol';
import { ProxyFailure } from '@warrant/sandbox/upstream';
import type { Complaint } from './complaint.ts';
import { type Endpoint, quotable } from './endpoint.ts';
import { ModelError } from './model.ts';
import { plainText } from './plain-text.ts';

type Cause = 'credit' | 'overflow' | 'key' | 'forbidden' | 'model' | 'address' | 'rate' | 'outage' | 'request';

/** The numbers are GLM's. */
const BY_CODE: [Cause, RegExp][] = [
  [
    'credit',
    /insufficient_(quota|credits?|balance|funds)|billing|payment|current_quota|budget_exceeded|arrearage|^1113$/,
  ],
  ['overflow', /context_(length|window|size)|prompt_too_long|request_too_large/],
  ['key', /invalid_api_key|authentication|unauthenticated/],
  ['model', /model_not_found|unknown_model|invalid_model|deploymentnotfound|^1211$/],
  ['rate', /rate_?limit|resource_exhausted|too_many_requests|throttl/],
  // The server could not parse the model's call, and another try may come out well.
  ['outage', /tool_use_failed/],
  ['forbidden', /^permission_(error|denied)$/],
];

const OVERFLOW_WORDINGS = [
  /context[ _](length|window|size|limit)/,
  /(prompt|input|request|conversation)s? (is |was )?too (long|large)/,
  /maximum (prompt|input|model) length/,
  /(input|prompt) (token count|tokens?|length)\b.{0,60}exceed/,
  /exceed\w* (the )?(model.{0,3} )?(max\w* )?token limit/,
  /reduce the length of/,
  /prompt exceeds max\w* length/,
  /too many (input )?tokens/,
  /range of input length/,
  /`inputs` tokens/,
];

const BY_TEXT: [Cause, RegExp][] = [
  [
    'credit',
    /credit balance|insufficient (credits?|balance|funds|quota)|(out of|available) credits|spending limit|specified api usage limits|exceeded your current quota/,
  ],
  ['rate', /rate.?limit|too many requests|please wait before/],
  ...OVERFLOW_WORDINGS.map((wording): [Cause, RegExp] => ['overflow', wording]),
  ['key', /(invalid|incorrect|missing) (x-)?api.?key|api.?key (is )?(not valid|invalid|expired)/],
  ['model', /(unknown|invalid|no such) model|model\b.{0,100}(not found|not exist)|not a valid model|^model: /],
  // llama.cpp and vLLM, started without tool calls. The first answers 500.
  ['request', /requires --[a-z]/],
];

function causeOf({ status, codes, message }: Complaint): Cause {
  const text = message.toLowerCase();
  const coded = BY_CODE.find(([, pattern]) => codes.some((code) => pattern.test(code)))?.[0];
  if (status === 402 || coded === 'credit') return 'credit';
  // One request above a whole minute's allowance is labelled a rate limit, but no wait can help it.
  if (status === 413 || text.startsWith('request too large')) return 'overflow';
  if (coded) return coded;
  if (status === 401) return 'key';

  const worded = BY_TEXT.find(([, pattern]) => pattern.test(text))?.[0];
  if (status === 429) return worded === 'credit' ? 'credit' : 'rate';
  if (worded) return worded;
  if (status === null) return codes.some((code) => /^invalid_(request|prompt)/.test(code)) ? 'request' : 'outage';
  if (status >= 500 || [408, 409, 425].includes(status)) return 'outage';
  if (status === 403) return 'forbidden';
  return status < 400 || status === 404 || status === 405 ? 'address' : 'request';
}

/** Codes count before wording, since providers use the same words for a busy minute and an empty account. */
export function explainComplaint(complaint: Complaint, endpoint: Endpoint, model: string): ModelError {
  const { status, retryAfterMs } = complaint;
  const words = plainText(quotable(complaint.message, endpoint));
  const evidence = [status, words].filter(Boolean).join(': ');
  const said = evidence ? ` (${evidence})` : '';

  switch (causeOf(complaint)) {
    case 'credit':
      return new ModelError(
        'quota',
        `The provider's quota or credit is used up${said}. Add credit or raise the limit, then send the task a message to go on.`,
      );
    case 'overflow':
      return new ModelError(
        'overflow',
        `The conversation does not fit the context window of ${model}${said}. Use a model with a larger one, or split the task.`,
      );
    case 'key':
      return endpoint.secrets.length > 0
        ? new ModelError(
            'credentials',
            `The provider rejected the API key${said}. Check that the key is current and belongs to ${endpoint.shown}.`,
          )
        : new ModelError(
            'credentials',
            `The provider needs an API key and none is set${said}. Add one to the provider's settings.`,
          );
    case 'forbidden':
      return new ModelError(
        'credentials',
        `The provider denied access${said}. Check that the API key may use ${model}.`,
      );
    case 'model':
      return new ModelError(
        'refused',
        `The provider has no model named ${model}${said}. Check the name against the provider's list.`,
      );
    case 'address':
      return notAnApi(endpoint, evidence);
    case 'rate':
      return new ModelError(
        'transient',
        `The provider's rate limit was reached${said}. Try again later.`,
        retryAfterMs,
      );
    case 'outage':
      return new ModelError('transient', `The provider failed to answer${said}. Try again later.`, retryAfterMs);
    case 'request':
      return new ModelError(
        'refused',
        `The provider refused the request${said}. Check that ${model} supports tool calls over ${WIRE_NAMES[endpoint.wire]}.`,
      );
  }
}

export const notAnApi = ({ shown, wire }: Endpoint, evidence: string): ModelError =>
  new ModelError(
    'refused',
    `${shown} did not answer as the ${WIRE_NAMES[wire]} API does (${evidence}). Check the base URL, which usually ends in /v1, the wire and the model's name.`,
  );

const NETWORK_CAUSES: [RegExp, string][] = [
  [/ECONNREFUSED/, 'the connection was refused'],
  [/ENOTFOUND|EAI_AGAIN/, 'the host name was not found'],
  [/timed? ?out|UNREACH/i, 'the host did not answer'],
  [/ECONNRESET|EPIPE|UND_ERR_SOCKET|terminated/, 'the connection was cut'],
];

export function explainNetworkError(error: unknown, endpoint: Endpoint): ModelError {
  const chain = causes(error);
  const trace = chain.map((each) => `${'code' in each ? String(each.code) : ''} ${each.message}`).join(' ');
  const innermost = quotable(chain.at(-1)?.message ?? String(error), endpoint);
  const failed = `Could not get a reply from the model at ${endpoint.shown}`;

  const ofProxy = chain.find((each) => each instanceof ProxyFailure);
  if (ofProxy) return new ModelError('transient', `${failed}. ${ofProxy.message}`);
  if (/CERT|UNABLE_TO_VERIFY/.test(trace)) {
    return new ModelError(
      'refused',
      `${failed}: its certificate is not trusted (${innermost}). For a private authority, set NODE_EXTRA_CA_CERTS to its file.`,
    );
  }
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(trace)) {
    return new ModelError('refused', `${failed}: it does not speak HTTPS. Start the base URL with http://.`);
  }
  const why = NETWORK_CAUSES.find(([pattern]) => pattern.test(trace))?.[1] ?? innermost;
  return new ModelError('transient', `${failed}: ${why}. Check the base URL and that the server is running.`);
}

const causes = (error: unknown): Error[] => (error instanceof Error ? [error, ...causes(error.cause)] : []);
