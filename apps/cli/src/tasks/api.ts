import type { Config } from '@warrant/config';
import { readSecretFile } from '@warrant/servers/secret-file';
import { z } from 'zod';
import { Home } from '../home.ts';
import { readLogin } from '../login-file.ts';
import { messageOf } from '../terminal.ts';

const Refusal = z.object({ error: z.object({ message: z.string(), field: z.string().nullish() }) });

export class ApiError extends Error {
  /** Undefined when no answer came. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

async function refusal(response: Response, url: string): Promise<ApiError> {
  const { status } = response;
  if (status === 401) {
    return new ApiError(
      `Warrant at ${url} did not accept the token. Set WARRANT_TOKEN to a valid API token, or run \`warrant login ${url}\`.`,
      status,
    );
  }
  const { data } = Refusal.safeParse(await response.json().catch(() => null));
  if (!data)
    return new ApiError(`${url} answered ${status}. Check that this is Warrant's address and that it is up.`, status);
  const { message, field } = data.error;
  return new ApiError(field && !message.includes(field) ? `${field}: ${message}` : message, status);
}

/** The REST API of one server. */
export class Api {
  readonly #base: string;
  readonly #token: string;
  readonly #pages: string;

  /** It runs on this machine's data folder, so it can read this machine's paths. */
  readonly isLocal: boolean;

  constructor(base: string, token: string, pages?: string) {
    this.#base = base;
    this.#token = token;
    this.#pages = pages ?? base;
    this.isLocal = pages !== undefined;
  }

  /**
   * Null if nothing names a server, and none is running. The token in the data folder is sent only to the instance that
   * runs on that folder, and that of a login only to its own server.
   */
  static lookFor(config: Config): Api | null {
    const { WARRANT_URL, WARRANT_TOKEN, WARRANT_HOME } = config;
    if (WARRANT_URL && WARRANT_TOKEN) return new Api(config.url, WARRANT_TOKEN);
    const login = WARRANT_TOKEN || (WARRANT_HOME && !WARRANT_URL) ? null : readLogin();
    if (login && (!WARRANT_URL || login.url === config.url)) return new Api(login.url, login.token);
    const home = new Home(config.home);
    const instance = home.runningInstance();
    if (instance && (!WARRANT_URL || [instance.url, instance.localUrl].includes(config.url))) {
      const token = WARRANT_TOKEN ?? readSecretFile(home.token);
      if (token) return new Api(instance.localUrl, token, instance.url);
    }
    if (WARRANT_TOKEN) return new Api(config.url, WARRANT_TOKEN);
    if (!WARRANT_URL && !instance) return null;
    const url = WARRANT_URL ? config.url : instance?.url;
    throw new Error(`Set WARRANT_TOKEN to an API token for ${url}, or run \`warrant login ${url}\`.`);
  }

  static find(config: Config): Api {
    const api = Api.lookFor(config);
    if (api) return api;
    throw new Error(
      `Warrant is not running on ${config.home}. Start it with \`warrant start\` (\`npm start\` in a clone). To use another server, run \`warrant login URL\`, or set WARRANT_URL and WARRANT_TOKEN.`,
    );
  }

  page(task: string): string {
    return `${this.#pages}${taskPath(task)}`;
  }

  get(path: string, accept = '*/*', signal?: AbortSignal): Promise<Response> {
    return this.#request(path, { signal }, { accept });
  }

  async read<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
    const { success, data } = schema.safeParse(await (await this.get(path)).json().catch(() => null));
    if (success) return data;
    throw new ApiError(
      `${this.#base} gave an answer that this command does not understand. Check that it is Warrant's address, and that both are of one version.`,
    );
  }

  async repositories(): Promise<{ name: string; address: string }[]> {
    const Repositories = z.object({ repositories: z.array(z.object({ name: z.string(), address: z.string() })) });
    return (await this.read('/repositories', Repositories)).repositories;
  }

  post(path: string, body: unknown = {}): Promise<Response> {
    return this.send('POST', path, body);
  }

  send(method: 'POST' | 'PUT' | 'DELETE', path: string, body?: unknown): Promise<Response> {
    return this.#request(path, { method, body: JSON.stringify(body) }, { 'content-type': 'application/json' });
  }

  async download(path: string): Promise<Buffer> {
    return Buffer.from(await (await this.get(path)).arrayBuffer());
  }

  async #request(path: string, init: RequestInit, headers: Record<string, string>): Promise<Response> {
    if (/[^!-~]/.test(this.#token)) throw new Error('WARRANT_TOKEN holds characters that no token has. Copy it again.');
    const response = await fetch(`${this.#base}/api/v1${path}`, {
      ...init,
      headers: { ...headers, authorization: `Bearer ${this.#token}` },
    }).catch((error: unknown) => {
      const cause = messageOf((error instanceof Error && error.cause) || error);
      throw new ApiError(`Warrant does not answer at ${this.#base} (${cause}). Start it, or correct WARRANT_URL.`);
    });
    if (!response.ok) throw await refusal(response, this.#base);
    return response;
  }
}

export const taskPath = (task: string): string => `/tasks/${encodeURIComponent(task)}`;

/** People paste the address of a task's page as readily as its id. */
export const taskId = (text: string): string => /\/tasks\/([^/?#\s]+)/.exec(text)?.[1] ?? text.trim();
