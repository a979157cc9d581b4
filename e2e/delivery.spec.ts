import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { checkBundle } from '@warrant/bundle';
import { startGitHub } from '@warrant/testing/forge/github';
import { honestFix } from '@warrant/testing/shop';
import { button, expect, standing, test } from './fixtures.ts';
import { ROOT } from './product.ts';

test('a verified task is published from its page, and shows its CI and its merge', async ({
  page,
  open,
  api,
  product,
  operator,
  repo: source,
}) => {
  const hub = await startGitHub();
  const { forges } = product.db.team(operator.teamId);
  const connection = await forges.set({ ...hub.connection, name: 'delivery' }, operator);
  try {
    hub.sendWebhooksTo(`${product.url}/api/hooks/forge/${connection.id}`);
    const repo = hub.addRepository('acme/shop', source);
    const { id } = await open(honestFix, { repo: repo.address, profile: { proofSeconds: 0 } });
    const delivery = page.getByRole('region', { name: 'Delivery' });
    const stage = delivery.getByRole('heading', { level: 2 });
    await expect(standing(page)).toHaveText('Verified');
    expect(repo.pushes).toEqual([]);

    await button(page, 'Publish…').click();
    await page.getByLabel('Title').fill('Return the price after a discount');
    await button(page, 'Publish').click();
    await expect(stage).toHaveText('Waiting for CI');
    const [pull] = repo.pulls;
    expect(pull.title).toBe('Return the price after a discount');

    repo.setCi(pull.commit, [{ name: 'unit', state: 'passed' }]);
    const merged = repo.merge(pull.number, 'merge');
    await expect(delivery).toContainText(
      `Merged as ${merged.slice(0, 7)} by maintainer. It is exactly the tree that was published.`,
    );
    await expect(page.getByRole('region', { name: 'Levels of evidence' })).toContainText(
      /Reached.*CI passed on \w+: unit/,
    );

    await page.getByRole('link', { name: 'Tasks', exact: true }).click();
    await expect(page.locator(`a[href="/tasks/${id}"]`)).toContainText(`#${pull.number} · Merged`);

    const bundle = await checkBundle(await (await api.get(`tasks/${id}/bundle`)).body());
    expect(bundle).toMatchObject({
      valid: true,
      contents: { delivery: { commit: pull.commit, ci: { state: 'passed' }, merge: { commit: merged } } },
    });
    const again = promisify(execFile)(process.execPath, ['bin/warrant.mjs', 'publish', id], {
      cwd: ROOT,
      env: product.env,
    });
    await expect(again).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining('has been merged') });
  } finally {
    await forges.remove('delivery', operator);
    await hub.close();
  }
});
