import { createHmac } from 'node:crypto';
import { ForgeInput } from '@warrant/protocol';
import { startGitHub } from '@warrant/testing/forge/github';
import { startGitLab } from '@warrant/testing/forge/gitlab';
import { listen } from '@warrant/testing/receivers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readWebhook as github } from '../src/github/webhook.ts';
import { readWebhook as gitlab } from '../src/gitlab/webhook.ts';
import { nameAt } from '../src/index.ts';
import { connect, stage } from './stage.ts';

const SHOP = 'acme/shop';

async function staged(start) {
  const made = await stage(start);
  onTestFinished(made.close);
  return { ...made, statuses: () => made.hub.exchanges.splice(0).map(({ status }) => status) };
}

describe.each([
  ['GitHub', startGitHub],
  ['GitLab', startGitLab],
])('%s', (_name, start) => {
  test('a read is tried again, and is then asked for only if it has changed; a write is sent once', async () => {
    const { hub, repo, forge, statuses } = await staged(start);
    hub.fail(502);
    expect(await forge.repository(SHOP)).toEqual(await forge.repository(SHOP));
    expect(statuses()).toEqual([502, 200, 304]);

    const issue = repo.openIssue();
    hub.fail(502, { after: true });
    await expect(forge.comment(SHOP, { issue }, 'Once')).rejects.toMatchObject({ code: 'unavailable', passing: true });
    expect(repo.item(issue).comments).toHaveLength(1);
  });

  test('a status beyond those that HTTP defines is an outage', async () => {
    const { hub, repo, forge } = await staged(start);
    hub.fail(999);
    await expect(forge.comment(SHOP, { issue: repo.openIssue() }, 'Hello')).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('with 999'),
    });
  });

  test('a short rate limit is waited out, and during a long one nothing is sent', async () => {
    const { hub, repo, forge, statuses } = await staged(start);
    hub.fail(429, { headers: { 'retry-after': 0 } });
    await forge.comment(SHOP, { issue: repo.openIssue() }, 'Hello');
    expect(statuses()).toEqual([429, 201]);

    hub.rateLimit(3600);
    const error = await forge.repository(SHOP).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'rate_limited', passing: true });
    expect((error.retryAt - Date.now()) / 3_600_000).toBeCloseTo(1, 1);
    await expect(forge.self()).rejects.toMatchObject({ code: 'rate_limited' });
    expect(statuses()).toHaveLength(1);
  });

  test('a private address is refused unless the operator lists it', async () => {
    const { hub, statuses } = await staged(start);
    await expect((await connect(hub, {}, [])).self()).rejects.toThrow(/WARRANT_PRIVATE_HOSTS/);
    expect(statuses()).toEqual([]);
  });
});

test("GitHub's 403 is a rate limit only where it says so", async () => {
  const { hub, forge } = await staged(startGitHub);
  hub.fail(403, { message: 'Resource not accessible by integration' });
  await expect(forge.self()).rejects.toMatchObject({
    code: 'denied',
    message: expect.stringContaining('not accessible'),
  });
  hub.fail(403, { message: 'You have exceeded a secondary rate limit.' });
  await expect(forge.self()).rejects.toMatchObject({ code: 'rate_limited' });
});

test("a log's host is judged like any other and sees no credential, and an App's check gives its report", async () => {
  const { hub, repo, forge } = await staged(startGitHub);
  const seen = [];
  const store = await listen(
    ({ headers }, _body, response) => seen.push(headers.authorization) && response.end('It broke'),
  );
  onTestFinished(store.stop);
  hub.logHost = store.origin;
  repo.setCi('abc', [
    { name: 'test', state: 'failed', summary: 'See the log' },
    { name: 'scan', state: 'failed', app: 'scanner', summary: '2 findings' },
  ]);
  const { jobs } = await forge.ci(SHOP, 'abc');
  expect(await Promise.all(jobs.map((job) => forge.jobLog(SHOP, job)))).toEqual(['See the log', '2 findings']);
  expect(seen).toEqual([]);
  expect(await (await connect(hub, {}, ['127.0.0.1'])).jobLog(SHOP, jobs[0])).toBe('It broke');
  expect(seen).toEqual([undefined]);
});

test("an App's key works however it was pasted", async () => {
  const { hub } = await staged(() => startGitHub({ app: true }));
  const { auth } = hub.connection;
  const withKey = async (privateKey) => (await connect(hub, { auth: { ...auth, privateKey } })).repository(SHOP);
  for (const pasted of [auth.privateKey.replaceAll('\n', ' '), JSON.stringify(auth.privateKey)])
    expect((await withKey(pasted)).name).toBe(SHOP);
  await expect(withKey(auth.privateKey.slice(0, 300))).rejects.toThrow(/whole \.pem file/);
});

describe('webhooks', () => {
  const secret = `whsec_${btoa('k'.repeat(32))}`;

  test("GitHub's signature is that of its documentation's example, over a form too", () => {
    const read = (body, signature, more) =>
      github(
        "It's a Secret to Everybody",
        new Headers({ 'x-hub-signature-256': `sha256=${signature}`, ...more }),
        Buffer.from(body),
      );
    const signature = '757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17';
    expect(read('Hello, World!', signature)).toMatchObject({ event: null });
    expect([read('Hello, World?', signature), read('Hello, World!', '')]).toEqual([null, null]);

    const form = new URLSearchParams({
      payload: JSON.stringify({ sha: 'abc', repository: { full_name: SHOP } }),
    }).toString();
    const headers = {
      'content-type': 'application/x-www-form-urlencoded',
      'x-github-event': 'status',
      'x-github-delivery': 'one',
    };
    const signed = createHmac('sha256', "It's a Secret to Everybody").update(form).digest('hex');
    expect(read(form, signed, headers)).toEqual({ id: 'one', event: { repo: SHOP, type: 'ci', commit: 'abc' } });
  });

  test("GitLab's needs the secret token, or a recent signature", () => {
    const read = (headers) => gitlab(secret, new Headers(headers), Buffer.from('{}'));
    const signedAt = (time) => ({
      'webhook-id': 'one',
      'webhook-timestamp': time,
      'webhook-signature': `v1,other v1,${createHmac('sha256', 'k'.repeat(32)).update(`one.${time}.{}`).digest('base64')}`,
    });
    const now = Math.floor(Date.now() / 1000);
    expect(read(signedAt(now))).toEqual({ id: 'one', event: null });
    expect([read(signedAt(now - 3600)), read({ 'x-gitlab-token': 'wrong' }), read({})]).toEqual([null, null, null]);
  });
});

test("a site's address is read as people paste it", () => {
  const read = (url) => ForgeInput.safeParse({ name: 'a', kind: 'github', url }).data?.url;
  const pasted = [
    ' https://api.github.com/ ',
    'github.com/acme',
    'https://GHE.example.com/api/v3/',
    'https://example.com/gitlab/api/v4',
    'https://me:pw@example.com',
    'ftp://example.com',
  ];
  expect(pasted.map(read)).toEqual([
    'https://github.com',
    'https://github.com',
    'https://ghe.example.com',
    'https://example.com/gitlab',
    undefined,
    undefined,
  ]);
});

test('a connection is for its own site and owners alone', () => {
  const at = (identity, owners = []) => nameAt({ url: 'https://example.com/git', owners }, identity);
  expect([at('example.com/git/acme/web/shop'), at('example.com/git/Acme/shop', ['acme'])]).toEqual([
    'acme/web/shop',
    'Acme/shop',
  ]);
  const others = [
    'example.com/gitx/acme/shop',
    'example.com.test/git/acme/shop',
    'example.com/git/acme/%73hop',
    'example.com/git/acme/shop.GIT',
  ];
  expect([...others.map((each) => at(each)), at('example.com/git/acme-two/shop', ['acme'])]).toEqual(
    Array(5).fill(null),
  );
});
