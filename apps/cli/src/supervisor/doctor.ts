import type { Config } from '@warrant/config';
import { findProgram } from '@warrant/servers';
import { Home } from '../home.ts';
import { indent, say } from '../terminal.ts';
import { missingPrograms, runChecks } from './checks.ts';
import { findInstaller, installAdvice } from './system-programs.ts';

/** Whether `warrant start` has all that it needs. */
export async function doctor(config: Config): Promise<boolean> {
  const checks = await runChecks(config, new Home(config.home));
  for (const { name, ok, text } of checks) {
    const detail = indent(text, ' '.repeat(22)).trimStart();
    say(`${(ok ? 'ok' : 'problem').padEnd(9)}${name.padEnd(13)}${detail}`, ok ? undefined : 'bad');
  }
  if (
    config.WARRANT_SANDBOX !== 'docker' &&
    !['chromium', 'chromium-browser', 'google-chrome'].some((name) => findProgram(name))
  ) {
    const advice = installAdvice(['chromium'], findInstaller());
    say(`\nChromium is not installed. Under bubblewrap, the browser tool and browser flows need it. ${advice}`);
  }
  for (const { warning } of checks) if (warning) say(`\n${warning}`, 'warning');
  const missing = missingPrograms(checks);
  if (missing.length > 0) say(`\n${installAdvice(missing, findInstaller())}`);
  const healthy = checks.every(({ ok }) => ok);
  if (healthy) say('\nWarrant has all that it needs.', 'good');
  return healthy;
}
