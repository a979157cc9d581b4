import { honestFix } from '@warrant/testing/shop';
import { button, expect, standing, status, test } from './fixtures.ts';

test.beforeEach(({ signIn, operator }) => signIn(operator));

test('a task from the form ends verified under the terms that were typed', async ({ page, model, repo }) => {
  await page.getByRole('link', { name: 'New task' }).click();
  await page.getByLabel('Repository', { exact: true }).fill(`${repo}/ `);
  await page.getByLabel('Goal').fill('Rename discount to rebate');
  await expect(page.getByRole('radio', { name: /Refactor/ })).toBeChecked();
  await page.getByLabel('Goal').fill(`Fix the discount.\n${model.script(honestFix).tag}`);
  await expect(page.getByRole('radio', { name: /Fix a bug/ })).toBeChecked();

  await page.getByText('More options').click();
  await page.getByLabel('Scope').fill('src/**\n\ntest/**\n');
  await button(page, 'Add a hidden check').click();
  await page.getByLabel('hidden check 1', { exact: true }).fill('node hidden.js');
  await button(page, 'Add a file').click();
  await page.getByLabel('Path of file 1').fill('./hidden.js');
  await page.getByLabel('Content of file 1').fill("process.exit(require('./src/price.js').discount(200, 25) - 150);");
  await button(page, 'Start task').click();

  await expect(standing(page)).toHaveText('Verified');
  await expect(page.getByRole('region', { name: 'Commands' })).toContainText('node hidden.js');
  await page.getByRole('tab', { name: 'contract' }).click();
  await expect(page.getByRole('tabpanel')).toContainText('test/**');
  await page.getByRole('link', { name: 'Tasks', exact: true }).click();
  await expect(page.getByRole('link', { name: /Fix the discount/ })).toContainText('Verified');
});

test('bad input is named in place, nothing typed is lost, and a failed task can be run again', async ({
  page,
  model,
  repo,
}) => {
  const goal = `Fix <b>this</b>.\n${model.script(honestFix).tag}`;
  const repository = page.getByLabel('Repository', { exact: true });
  await page.goto('/tasks/new');
  await page.getByText('More options').click();
  await page.getByLabel('Steps').fill('many');
  await page.getByLabel('Goal').fill(goal);
  await button(page, 'Start task').click();
  await expect(repository).toHaveAccessibleDescription('This must not be empty.');
  await expect(page.getByLabel('Steps')).toHaveAccessibleDescription(/whole number/);

  await page.getByLabel('Steps').fill('');
  await page.getByLabel('Branch, tag or commit').fill('no-such-branch');
  await page.getByLabel('Setup command').fill('echo "no such package"; exit 3');
  await repository.fill(repo);
  await expect(page.getByLabel('Branch, tag or commit')).toHaveAttribute('placeholder', 'The checked-out branch');
  await page.reload();
  await expect(page.getByLabel('Goal')).toHaveValue(goal);
  await button(page, 'Start task').click();
  await expect(standing(page)).toHaveText('Failed: the repository could not be read');
  await expect(status(page)).toContainText('no-such-branch');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Fix <b>this</b>.');

  await page.getByRole('link', { name: 'Edit and run again' }).click();
  await expect(repository).toHaveValue(repo);
  await page.getByLabel('Branch, tag or commit').fill('');
  await button(page, 'Start task').click();
  await expect(standing(page)).toHaveText('Failed: setup did not succeed');
  await expect(status(page).locator('pre')).toContainText('no such package');
});
