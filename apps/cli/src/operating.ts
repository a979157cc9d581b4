import { readConfig } from '@warrant/config';
import type { Command } from 'commander';

const NEEDS_SERVERS = '\nIt needs DATABASE_URL, REDIS_URL and WARRANT_SECRET. See docs/deploy.md.';

/** So that what a command has begun is cleared away, by its listeners for `exit`. */
function exitOnSignals(): void {
  for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
    process.once(signal, () => process.exit(code));
  }
}

export function addOperatingCommands(program: Command): void {
  program
    .command('web')
    .description('run only the web app')
    .addHelpText('after', NEEDS_SERVERS)
    .action(async () => (await import('./supervisor/alone.ts')).runWeb(readConfig()));
  program
    .command('worker')
    .description('run only a worker')
    .addHelpText('after', NEEDS_SERVERS)
    .action(async () => (await import('./supervisor/alone.ts')).runWorker(readConfig()));
  program
    .command('backup')
    .description('write the database and the keys to one file, while Warrant runs or not')
    .argument('[file]', 'a new file, a folder, or - for standard output (default: this folder)')
    .option('--without-keys', 'leave out the secret and the token')
    .action(async (file: string | undefined, { withoutKeys }: { withoutKeys?: boolean }) => {
      exitOnSignals();
      await (await import('./backup/backup.ts')).backup(file, !withoutKeys, readConfig());
    });
  program
    .command('restore')
    .description('fill a new data folder, or an empty database, from a backup')
    .argument('<file>', 'a backup, or - for standard input')
    .option('--replace-secret', "put the backup's secret in place of another, of which a copy is kept")
    .action(async (file: string, { replaceSecret = false }: { replaceSecret?: boolean }) => {
      exitOnSignals();
      await (await import('./backup/restore.ts')).restore(file, replaceSecret, readConfig());
    });
  program
    .command('rotate-secret')
    .description('encrypt the stored keys under a new secret, while Warrant is stopped')
    .addHelpText('after', '\nThe new secret is generated, or taken from WARRANT_NEW_SECRET. See docs/operating.md.')
    .action(async () => {
      exitOnSignals();
      await (await import('./backup/rotate.ts')).rotateSecret(readConfig());
    });
}
