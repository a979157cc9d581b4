import { createPrivateKey } from 'node:crypto';
import { createAppAuth } from '@octokit/auth-app';
import { Octokit } from '@octokit/rest';
import type { ForgeConnection } from '@warrant/protocol';
import { z } from 'zod';
import { PAGE } from '../answers.ts';
import { failure, isForgeError } from '../failure.ts';
import { type Account, ForgeError } from '../interface.ts';
import type { Transport } from '../transport.ts';

/** A client that may act on one repository, and that repository as its methods take it. */
export interface Reach {
  github: Octokit;
  at: { owner: string; repo: string };
}

export interface Client {
  on(repo: string): Promise<Reach>;
  /** Acts as the App itself. Null for a token. */
  app: Octokit | null;
  /** One for each of an App's installations, or the token's. */
  all(): Promise<Octokit[]>;
  gitToken(repo: string): Promise<string>;
}

/** An App can be taken off a repository and installed anew. */
const INSTALLATION_MS = 10 * 60_000;
const API_VERSION = '2022-11-28';
const quiet = (): void => {};

/** Who wrote what a deleted account wrote. */
const GHOST = { id: 0, login: 'ghost' };

export function accountOf(user: { id: number | bigint; login: string; type?: string } | null): Account {
  const { id, login } = user ?? GHOST;
  return { id: String(id), login, bot: user?.type === 'Bot' };
}

/** github.com and Enterprise Cloud have a host for the API, and Enterprise Server a path. */
function apiOf(site: string): string {
  const { host } = new URL(site);
  return host === 'github.com' || host.endsWith('.ghe.com') ? `https://api.${host}` : `${site}/api/v3`;
}

/** The key in the one format that Octokit reads everywhere, whatever became of its line ends. */
export function readAppKey(pasted: string): string {
  const [, label = '', text = ''] =
    /-----BEGIN ([A-Z ]+)-----(.*?)-----END/s.exec(pasted.replace(/\\[rn]/g, '\n')) ?? [];
  try {
    const type = label.startsWith('RSA') ? 'pkcs1' : 'pkcs8';
    const key = createPrivateKey({ key: Buffer.from(text, 'base64'), format: 'der', type });
    return key.export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    throw new ForgeError('invalid', "That is not an App's private key. Give the whole .pem file that GitHub made.");
  }
}

const Refused = z.object({
  status: z.number(),
  message: z.string(),
  request: z.object({ method: z.string(), url: z.string() }),
});

function explain(error: Error): never {
  if (isForgeError(error.cause)) throw error.cause;
  const { data } = Refused.safeParse(error);
  if (!data) throw error;
  const what = `${data.request.method} ${new URL(data.request.url).pathname.replace('/api/v3', '')}`;
  throw failure('GitHub', data.status, what, data.message.replace(/ - https:\S+$/, ''));
}

export function openClient({ url: site, auth }: Pick<ForgeConnection, 'url' | 'auth'>, transport: Transport): Client {
  async function send(
    url: string,
    init: { method: string; headers: Record<string, string>; body?: string },
  ): Promise<Response> {
    const headers = { ...init.headers, 'x-github-api-version': API_VERSION };
    const { text, ...answer } = await transport.request({
      url: new URL(url),
      method: init.method,
      headers,
      body: init.body,
    });
    // Octokit's paging reads the address, and the constructor refuses a gateway's status such as 999.
    const response = new Response(text || null, { ...answer, status: Math.min(answer.status, 599) });
    return Object.defineProperties(response, { url: { value: url }, status: { value: answer.status } });
  }
  function open(credential: { auth: unknown; authStrategy?: unknown }): Octokit {
    const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
    const github = new Octokit({
      ...credential,
      baseUrl: apiOf(site),
      userAgent: 'Warrant',
      log,
      request: { fetch: send },
    });
    github.hook.error('request', explain);
    return github;
  }
  function place(name: string): Reach['at'] {
    const [owner, repo, ...more] = name.split('/');
    if (!owner || !repo || more.length > 0)
      throw new ForgeError('not_found', `${name} is no repository's name on GitHub.`);
    return { owner, repo };
  }

  if (auth.type === 'token') {
    const github = open({ auth: auth.token });
    return {
      app: null,
      on: async (repo) => ({ github, at: place(repo) }),
      all: async () => [github],
      gitToken: async () => auth.token,
    };
  }

  const identity = { appId: auth.appId, privateKey: readAppKey(auth.privateKey) };
  const app = open({ authStrategy: createAppAuth, auth: identity });
  const clients = new Map<number, Octokit>();
  const installations = new Map<string, { id: number; until: number }>();

  function installed(installationId: number): Octokit {
    const github =
      clients.get(installationId) ?? open({ authStrategy: createAppAuth, auth: { ...identity, installationId } });
    clients.set(installationId, github);
    return github;
  }
  async function installationOf(repo: string): Promise<number> {
    const known = installations.get(repo);
    if (known && known.until > Date.now()) return known.id;
    const { data } = await app.apps.getRepoInstallation(place(repo)).catch((error: unknown) => {
      throw isForgeError(error, 'not_found')
        ? new ForgeError('not_found', `The GitHub App is not installed on ${repo}.`)
        : error;
    });
    installations.set(repo, { id: data.id, until: Date.now() + INSTALLATION_MS });
    return data.id;
  }

  return {
    app,
    on: async (repo) => ({ github: installed(await installationOf(repo)), at: place(repo) }),
    async all() {
      const all = await app.paginate(app.apps.listInstallations, { per_page: PAGE });
      return all.filter(({ suspended_at }) => !suspended_at).map(({ id }) => installed(id));
    },
    // A new one, so that it has its whole hour, and for this repository alone.
    async gitToken(repo) {
      const request = { installation_id: await installationOf(repo), repositories: [place(repo).repo] };
      return (await app.apps.createInstallationAccessToken(request)).data.token;
    },
  };
}
