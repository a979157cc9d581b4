import type { Database } from '@warrant/db';
import { readWebhook as github } from './github/webhook.ts';
import { readWebhook as gitlab } from './gitlab/webhook.ts';

export const reply = (status: number, message: string): Response =>
  Response.json(status < 400 ? { message } : { error: { message } }, { status });

/** Null if it is longer than `most` bytes. */
export async function bytesOf(request: Request, most: number): Promise<Buffer | null> {
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    size += next.value.length;
    if (size > most) {
      // The rest is dropped as it comes. Left unread, it would stall the next request on the same connection.
      reader?.releaseLock();
      request.body?.pipeTo(new WritableStream()).catch(() => {});
      return null;
    }
    chunks.push(next.value);
  }
  return Buffer.concat(chunks);
}

/** GitHub's own limit. */
const MOST_MEGABYTES = 25;

/** Checks a forge's webhook and keeps its event for a worker, since a forge waits only ten seconds for the answer. */
export async function receiveWebhook(db: Database, id: string, request: Request): Promise<Response> {
  const teamId = await db.hooks.teamOf('forges', id);
  const forges = teamId === null ? null : db.team(teamId).forges;
  const connection = (await forges?.open())?.find((each) => each.id === id);
  if (!forges || !connection) return reply(404, 'No forge connection has this address. Copy it from Settings, Forges.');
  const body = await bytesOf(request, MOST_MEGABYTES * 1024 * 1024);
  if (!body) return reply(413, `The body is larger than ${MOST_MEGABYTES} MB.`);
  const webhook = { github, gitlab }[connection.kind](connection.webhookSecret, request.headers, body);
  if (!webhook) {
    await forges.noteWrongSignature(id);
    return reply(401, "The signature is missing or wrong. Give the webhook this connection's secret.");
  }
  const isNews = await forges.hear(id, webhook.id.slice(0, 200), webhook.event);
  if (!webhook.event) return reply(200, 'The signature is right. Warrant has no use for this event.');
  return isNews ? reply(202, 'Accepted.') : reply(200, 'This delivery has come before.');
}
