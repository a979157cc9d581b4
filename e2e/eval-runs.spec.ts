import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { EvalCase } from '@warrant/protocol';
import { call, write } from '@warrant/testing/model';
import { button, expect, test } from './fixtures.ts';
import { ROOT } from './product.ts';

test('a team runs a suite under two profiles, finds why one failed, and promotes a profile', async ({
  page,
  product,
  model,
  stranger: owner,
  signIn,
}) => {
  const team = product.db.team(owner.teamId);
  await team.providers.set({ baseUrl: model.url, model: 'strong', apiKey: 'key' }, owner);
  const { tag } = model.script([
    ({ request }) => (request.model === 'strong' ? write('answer.sh', '42\n') : write('other.sh', '42\n')),
    call('give_up', { reason: 'There is no test to show it.' }),
  ]);
  const answer = EvalCase.parse({
    name: 'answer',
    goal: `The answer is wrong. ${tag}`,
    base: { files: [{ path: 'answer.sh', content: '41\n' }] },
    tests: { command: 'grep -qx 42 answer.sh', verdict: 'exit' },
    reference: { diff: '--- a/answer.sh\n+++ b/answer.sh\n@@ -1 +1 @@\n-41\n+42\n' },
  });
  await team.cases.save('answers', [answer], owner);
  const env = {
    ...product.env,
    WARRANT_URL: product.url,
    WARRANT_TOKEN: await product.db.accounts.createToken(owner, 'CI'),
  };
  async function warrant(...args: string[]) {
    const child = spawn('npm', ['run', '-s', 'warrant', '--', 'eval', ...args], { cwd: ROOT, env });
    const [out, err, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { out, err, code };
  }
  const passing = warrant('run', 'answers', '--min-pass', '100', '--json');

  await signIn(owner);
  await page.goto('/evals/profiles');
  await button(page, 'New profile').click();
  await page.getByLabel('Name', { exact: true }).fill('lean');
  await page.getByLabel('Model', { exact: true }).fill('weak');
  await page.getByLabel('Plans').uncheck();
  await button(page, 'Save profile').click();
  await page.getByRole('listitem').filter({ hasText: 'weak, no plan' }).getByRole('link', { name: 'Run' }).click();
  await button(page, 'Start 1 trial').click();
  await expect(page.getByRole('region', { name: 'Trials' })).toContainText('context, step 1 answer.sh');
  const lean = page.url();

  const first = await passing;
  expect(first.code, first.err).toBe(0);
  const { run, report } = JSON.parse(first.out);
  expect(report.denominators).toEqual({ cases: 1, built: 1, trials: 1, valid: 1 });
  const gated = warrant('report', lean, '--against', run.id, '--require', 'as-good');

  await page.getByRole('link', { name: 'answer', exact: true }).click();
  await button(page, 'The work is wrong').click();
  await expect(page.getByText('Another owner found the work wrong.')).toBeVisible();
  await page.getByRole('link', { name: 'Open its task' }).click();
  await page.getByRole('tab', { name: 'activity' }).click();
  await expect(button(page, 'Fork at step 1')).toBeVisible();
  await expect(page.getByRole('button', { name: /^(Rewind|Change the)/ })).toHaveCount(0);

  await page.goto(`/evals/compare?a=${run.id}&b=${lean.split('/').at(-1)}`);
  await expect(page.getByText('Too few runs to tell')).toBeVisible();
  await page.getByRole('link', { name: 'answer', exact: true }).click();
  await expect(page.getByText('They part here')).toBeVisible();
  await expect(page.getByText('never entered the context')).toBeVisible();

  await page.goto('/evals/profiles');
  await button(page, 'Promote lean').click();
  await button(page, 'Promote profile').click();
  await expect(page.getByText('The default profile takes 90% of new tasks.')).toBeVisible();
  await button(page, 'Roll back').click();
  await button(page, 'Undo promotion').click();
  await expect(page.getByText('The default profile takes 100% of new tasks.')).toBeVisible();

  expect(await gated).toEqual({
    code: 1,
    out: expect.stringMatching(/1 case, 1 environment built[^]*too few runs to tell/),
    err: expect.stringContaining('not ruled out'),
  });
});
