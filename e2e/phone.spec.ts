import { rmSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { bash } from '@warrant/testing/model';
import { startPushService, startWebhook } from '@warrant/testing/receivers';
import { makeRepo } from '@warrant/testing/repo';
import { honestFix, shop } from '@warrant/testing/shop';
import { button, expect, standing, test } from './fixtures.ts';
import type { Product } from './product.ts';

test.use({ viewport: { width: 390, height: 700 }, isMobile: true, hasTouch: true, permissions: ['notifications'] });

const SETTINGS = '/settings/notifications';
const askThenFix = [bash('uname -s'), ...honestFix];
const section = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

let push: Awaited<ReturnType<typeof startPushService>>;
let repo: string;
test.beforeAll(async () => {
  push = await startPushService();
  repo = makeRepo({ ...shop, 'warrant.json': JSON.stringify({ commands: { ask: ['uname'] } }) });
});
test.afterAll(async () => {
  await push.stop();
  rmSync(repo, { recursive: true });
});

/** Turns push on in the settings. Only the browser's link to its maker's push service is replaced, by the stand-in. */
async function turnOnPush(page: Page, product: Product) {
  const context = page.context();
  let device: ReturnType<typeof push.subscribe> | undefined;
  await page.exposeFunction('subscribeAtStandIn', (key: string) => (device = push.subscribe(key)).subscription);
  await page.addInitScript(() => {
    const current = () => {
      const json = JSON.parse(localStorage.getItem('subscription') ?? 'null');
      return json && { ...json, toJSON: () => json, unsubscribe: async () => localStorage.removeItem('subscription') };
    };
    PushManager.prototype.getSubscription = async () => current();
    PushManager.prototype.subscribe = async (options) => {
      const json = await Reflect.get(window, 'subscribeAtStandIn')(options?.applicationServerKey);
      localStorage.setItem('subscription', JSON.stringify(json));
      return current();
    };
  });
  await page.goto(SETTINGS);
  const [worker] = await Promise.all([
    context.waitForEvent('serviceworker'),
    button(page, 'Turn on for this device').tap(),
  ]);
  await expect(section(page, 'Push').getByText('This device', { exact: true })).toBeVisible();

  const devtools = await context.newCDPSession(page);
  const registrationId = await new Promise<string>((resolve) => {
    devtools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [first] }) => {
      if (first) resolve(first.registrationId);
    });
    void devtools.send('ServiceWorker.enable');
  });
  // Asked for the list, Chromium deletes each notification that it has stored and not yet displayed. So the two take turns.
  await worker.evaluate(`{
    let last = Promise.resolve();
    for (const name of ['showNotification', 'getNotifications']) {
      const call = self.registration[name].bind(self.registration);
      self.registration[name] = (...args) => (last = last.catch(() => {}).then(() => call(...args)));
    }
  }`);
  const shown = () =>
    worker.evaluate<{ title: string; body: string; buttons: string[] }[]>(`
      self.registration.getNotifications().then((all) =>
        all.map(({ title, body, actions }) => ({ title, body, buttons: actions.map(({ title }) => title) })))`);

  return {
    shown,
    /** Waits for the stand-in to decrypt a message, hands it to the service worker, and gives what that shows. */
    async receive(tag: string, title: RegExp) {
      const find = () => device?.messages.find((message) => message.tag === tag && title.test(message.title));
      await expect.poll(find).toBeDefined();
      const data = JSON.stringify(find());
      await devtools.send('ServiceWorker.deliverPushMessage', { origin: product.url, registrationId, data });
      const notification = async () => (await shown()).find((each) => title.test(each.title));
      await expect.poll(notification).toBeDefined();
      return notification();
    },
    /** No test can reach the system's tray, and only a real tap may open a window. Gives the address it would open. */
    tap: (tag: string, action = '') =>
      worker.evaluate<string | undefined>(`(async () => {
        const [notification] = await self.registration.getNotifications({ tag: '${tag}' });
        let opened, work;
        self.clients.openWindow = async (url) => void (opened = url);
        const event = new NotificationEvent('notificationclick', { notification, action: '${action}' });
        self.dispatchEvent(Object.assign(event, { waitUntil: (promise) => (work = promise) }));
        await work;
        return opened;
      })()`),
  };
}

test('a command that needs a warrant is approved from a push message with one tap', async ({
  page,
  product,
  signIn,
  operator,
  submit,
}) => {
  await signIn(operator);
  const phone = await turnOnPush(page, product);
  const { id } = await submit(askThenFix, { repo });
  expect(await phone.receive(id, /^Needs an answer/)).toMatchObject({
    body: expect.stringContaining('uname -s'),
    buttons: ['Approve', 'Deny'],
  });

  const opened = await phone.tap(id);
  expect(opened).toBe(`${product.url}/tasks/${id}#approval`);
  await page.goto(String(opened));
  const approve = page.getByRole('button', { name: /^Approve( once)?$/ });
  await expect(approve).toBeInViewport({ ratio: 1 });
  await approve.tap();
  await expect(standing(page)).toHaveText('Verified');
  expect(await phone.receive(id, /^Verified/)).toMatchObject({ buttons: [] });
  expect(await page.evaluate(() => caches.keys())).toEqual([]);
});

test("a notification's buttons decide, and say so when they could not", async ({
  page,
  context,
  product,
  api,
  signIn,
  operator,
  submit,
}) => {
  await signIn(operator);
  const phone = await turnOnPush(page, product);
  const approvalOf = async (task: string) => (await (await api.get(`approvals?task=${task}`)).json()).approvals[0];
  const { id } = await submit(askThenFix, { repo });
  await phone.receive(id, /^Needs an answer/);
  await page.goto('/inbox');
  await expect(section(page, 'Needs you').getByRole('code').filter({ hasText: 'uname -s' })).toBeVisible();

  const forged = { data: { approval: (await approvalOf(id)).id, decision: 'approve' } };
  expect((await page.request.post('/api/trpc/notifications.decide', forged)).status()).toBe(403);

  const cookies = await context.cookies();
  await context.clearCookies();
  await page.goto('/sign-in');
  await phone.tap(id, 'approve');
  await expect.poll(phone.shown).toContainEqual({
    title: 'Your answer did not go through',
    body: expect.stringContaining('You are signed out'),
    buttons: [],
  });
  expect((await approvalOf(id)).status).toBe('pending');

  await context.addCookies(cookies);
  await phone.receive(id, /^Needs an answer/);
  await phone.tap(id, 'approve');
  await expect.poll(() => approvalOf(id)).toMatchObject({ status: 'approved', decidedBy: { name: 'Operator' } });

  await phone.receive(id, /^Needs an answer/);
  await phone.tap(id, 'deny');
  await expect.poll(phone.shown).toContainEqual({
    title: 'Already settled',
    body: expect.stringContaining('already approved by Operator'),
    buttons: [],
  });
  await page.goto('/inbox');
  await expect(page.locator(`a[href^="/tasks/${id}"]`)).toContainText('Verified');
});

test('channels are added, tested and removed, and signing out stops push', async ({
  page,
  product,
  signIn,
  stranger,
}) => {
  await signIn(stranger);
  await page.getByRole('link', { name: 'Inbox' }).tap();
  await expect(page.getByText('Nothing needs you')).toBeVisible();
  const phone = await turnOnPush(page, product);
  await button(page, 'Send a test').tap();
  await phone.receive('test', /^A test from Warrant/);

  const hook = await startWebhook();
  const webhooks = section(page, 'Team webhooks');
  await page.getByLabel('Webhook URL').fill(hook.url.replace('http://127.0.0.1', 'https://localhost'));
  await button(page, 'Add webhook').tap();
  await expect(webhooks.getByRole('alert')).toContainText('is a private address');
  await page.getByLabel('Webhook URL').fill(` ${hook.url} `);
  await button(page, 'Add webhook').tap();
  hook.answer = (response) => response.writeHead(404).end('no_service');
  await webhooks.getByRole('button', { name: 'Send a test' }).tap();
  await expect(webhooks.getByRole('status')).toContainText('answered 404 (no_service)');
  await hook.stop();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  await webhooks.getByRole('button', { name: 'Remove' }).tap();
  await expect(webhooks.getByRole('listitem')).toHaveCount(0);

  await page.goto('/settings');
  await button(page, 'Sign out').tap();
  await page.waitForURL('/sign-in');
  expect(await product.db.team(stranger.teamId).channels.list(stranger)).toEqual([]);
});

test('a pairing link signs a phone in once, to an app that can be installed', async ({
  page,
  context,
  signIn,
  stranger,
}) => {
  await signIn(stranger);
  await page.goto(SETTINGS);
  await button(page, 'Show a QR code').tap();
  await expect(page.getByRole('img', { name: 'QR code' })).toBeVisible();
  const link = await page.getByText('/sign-in?code=').innerText();

  await context.clearCookies();
  await page.goto('/inbox');
  await page.getByLabel('Or paste a link').fill(link);
  await button(page, 'Sign in').tap();
  await page.waitForURL('/');
  await context.clearCookies();
  await page.goto(link);
  await expect(page.getByText('has been used already')).toBeVisible();

  const { errors, data = '' } = await (await context.newCDPSession(page)).send('Page.getAppManifest');
  expect(errors).toEqual([]);
  const { display, icons } = JSON.parse(data);
  expect(display).toBe('standalone');
  for (const { src } of icons) expect((await page.request.get(src)).headers()['content-type']).toBe('image/png');
});
