import { bytesOf } from '@warrant/forge';
import { isTooDeep, messageOf, TOO_DEEP } from '@warrant/protocol';
import { Problem } from './problem.ts';

const MOST_MEGABYTES = 8;

/** A request's body as text, without a byte order mark. */
export async function readBody(request: Request): Promise<string> {
  const bytes = await bytesOf(request, MOST_MEGABYTES * 1024 * 1024);
  if (!bytes) throw new Problem(413, `The body is larger than ${MOST_MEGABYTES} MB.`);
  return new TextDecoder().decode(bytes);
}

export async function readJsonText(request: Request): Promise<string> {
  const text = await readBody(request);
  if (isTooDeep(text)) throw new Problem(400, `The body is ${TOO_DEEP}.`);
  return text;
}

/** Whatever the content type says, since `curl -d` sends the wrong one. No body is an empty object. */
export async function readJson(request: Request): Promise<unknown> {
  const text = await readJsonText(request);
  try {
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    throw new Problem(400, `The body is not valid JSON: ${messageOf(error)}`);
  }
}
