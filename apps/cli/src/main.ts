import { readConfig } from '@warrant/config';
import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addAuditCommands } from './audit.ts';
import { addCheckCommand } from './check/command.ts';
import { addLoginCommands } from './login.ts';
import { addOperatingCommands } from './operating.ts';
import { addEvalCommands } from './evals/commands.ts';
import { addProviderCommands } from './providers.ts';
import { addTaskCommands, collect } from './tasks/commands.ts';
import { messageOf, say, warn } from './terminal.ts';
import type { VerifyFlags } from './verify.ts';

const ERROR = 2;

const program = new Command('warrant')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Add --help to see how the command is used.')
  .addHelpText(
    'after',
    '\nTasks go to WARRANT_URL with WARRANT_TOKEN, or to where you have logged in, or to the instance that runs on WARRANT_HOME.',
  )
  .exitOverride();

// Every command waits for what is imported above. One that needs the database, git or a sandbox imports it when it runs.
program.commandsGroup('Server:');
program
  .command('start')
  .description('start the web app, a worker and their servers')
  .addHelpText(
    'after',
    '\nSettings come from the environment: PORT, WARRANT_HOME, OPENAI_API_KEY and more. See docs/running.md.',
  )
  .action(async () => {
    const { start } = await import('./supervisor/start.ts');
    await start(readConfig());
  });
program
  .command('doctor')
  .description('check what a start needs, changing nothing')
  .action(async () => {
    const { doctor } = await import('./supervisor/doctor.ts');
    if (!(await doctor(readConfig()))) process.exitCode = 1;
  });
program
  .command('link')
  .description('print a new one-time sign-in link for the operator')
  .action(async () => {
    const { newSignInLink } = await import('./supervisor/operator.ts');
    say(await newSignInLink(readConfig()));
  });
program
  .command('invite')
  .description('add a person to a team, and print their one-time sign-in link')
  .argument('<name...>', 'for someone who is in the team already, only a new link is made')
  .option('--role <role>', 'member (the default), approver, auditor, maintainer or owner')
  .option('--team <name>', 'default: the first team')
  .action(async (words: string[], { role, team }: { role?: string; team?: string }) => {
    const { invite } = await import('./invite.ts');
    say(await invite(words.join(' '), role, readConfig(), team));
  });
addOperatingCommands(program);

addLoginCommands(program);

program.commandsGroup('Tasks:');
addCheckCommand(program);
addTaskCommands(program);
program
  .command('verify')
  .description('check a bundle offline, and say whose key signed it')
  .argument('<file>', 'a bundle')
  .option('--key <file>', 'accept only this public key, or this fingerprint (repeatable)', collect)
  .option('--rerun', 'also repeat its runs, in sandboxes on this machine')
  .option('--repo <url>', 'where a rerun finds the base commit (default: the repository that the bundle names)')
  .option('--json', 'print the result as JSON')
  .action(async (file: string, flags: VerifyFlags) => {
    const { verify } = await import('./verify.ts');
    if (!(await verify(file, flags, readConfig()))) process.exitCode = 1;
  });

program.commandsGroup('History:');
addAuditCommands(program);

program.commandsGroup('Models:');
addProviderCommands(program);
addEvalCommands(program);

// A reader that has gone away, such as `head` or a closed terminal, must not cut a shutdown short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) warn(messageOf(error), 'bad');
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : ERROR;
}

// An interrupted start may have left work pending, such as building an image. Piped output is flushed first.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
