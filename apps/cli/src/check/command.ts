import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { readConfig } from '@warrant/config';
import { CheckRequest, Level } from '@warrant/protocol';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { Api } from '../tasks/api.ts';
import { collect, measureOption, writableFile } from '../tasks/flags.ts';
import { isAmbiguous, locate, refuseInWordsOfFlags } from '../tasks/submission.ts';
import { warn } from '../terminal.ts';
import { attend, type AttendFlags } from './attend.ts';
import type { Refs } from './local-change.ts';

interface CheckFlags extends Refs, AttendFlags {
  repo: string;
  kind?: string;
  goal?: string;
  check?: string[];
  scope?: string[];
  setup?: string;
  level?: string;
  benchmark?: string;
  measure?: string;
}

const MOST_MINUTES = 10_000;

function minutes(text: string): number {
  if (!text.trim() || !(Number(text) >= 0 && Number(text) <= MOST_MINUTES))
    throw new InvalidArgumentError(`It must be a number of minutes, up to ${MOST_MINUTES}.`);
  return Number(text);
}

async function requestOf(flags: CheckFlags, api: Api | null): Promise<object> {
  const { kind, goal, scope, setup, level, benchmark, measure } = flags;
  if (measure && !benchmark) throw new Error('--measure says how to read a benchmark. Give --benchmark too.');
  if (kind === 'performance' && !benchmark)
    throw new Error('--kind performance is proven by a benchmark. Give --benchmark too.');
  const isHere = api?.isLocal ?? true;
  const given = flags.repo.trim();
  const mayBeName = api && (isAmbiguous(given) || /^\w[^/:]*$/.test(given));
  const registered = mayBeName ? (await api.repositories()).find(({ name }) => name === given) : undefined;
  const repo = registered ? given : locate(given);
  const isLost = isAbsolute(repo) ? isHere && !existsSync(repo) : !registered && !/[/:]/.test(repo);
  if (isLost) throw new Error(`--repo: ${given} is no folder, no git URL, and no registered repository's name.`);
  // A script may pass a variable that is empty.
  const refs = { base: flags.base?.trim() || undefined, head: flags.head?.trim() || undefined };
  const { changeIn } = await import('./local-change.ts');
  const { notes, ...change } = changeIn(repo, registered?.address ?? repo, refs, isHere);
  const body = {
    ...change,
    kind,
    goal,
    checks: flags.check,
    scope,
    setup,
    level,
    benchmark: benchmark && { command: benchmark, measure },
  };
  refuseInWordsOfFlags(CheckRequest, body);
  for (const note of notes) warn(note, 'quiet');
  return body;
}

async function check(flags: CheckFlags): Promise<void> {
  const config = readConfig();
  const found = Api.lookFor(config);
  const request = await requestOf(flags, found);
  const submit = async (api: Api, home?: string): Promise<void> => {
    const { id } = z.object({ id: z.string() }).parse(await (await api.post('/checks', request)).json());
    process.exitCode = await attend(api, id, flags, home);
  };
  if (found) return submit(found);
  const { ownHome, withOwnInstance } = await import('./own-instance.ts');
  await withOwnInstance(config, (api) => submit(api, ownHome(config)));
}

const HELP = `
Examples:
  warrant check                          this branch, against the default branch
  warrant check --base HEAD~1            the last commit
  warrant check --kind refactor
  warrant check --repo https://github.com/owner/name --base main --head pull/12/head

The tests that the change adds or changes must fail without it and pass with it, and the old tests must
still pass. No model is called. With no server to use, one is started for as long as the check takes.

Exits with 0 for verified, 1 for another outcome, 2 for an error, and 3 while it waits for a person.`;

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description("judge anyone's commits by running their tests, with no model")
    .optionsGroup('Change:')
    .option('--repo <repo>', "a checkout, a git URL, or a registered repository's name", '.')
    .option('--base <ref>', 'what the change is meant for (default: the default branch)')
    .option('--head <ref>', "the change's last commit (default: your checkout's HEAD)")
    .addOption(
      new Option('--kind <kind>', 'decides what counts as proof; change unless given').choices(
        CheckRequest.shape.kind.unwrap().options,
      ),
    )
    .option('--goal <text>', 'what the change is meant to do (default: its commit messages)')
    .optionsGroup('Contract:')
    .option('--setup <command>', 'installs dependencies (default: detected)')
    .option('--check <command>', 'must pass (repeatable)', collect)
    .option('--scope <glob>', 'paths that may change (repeatable)', collect)
    .addOption(new Option('--level <level>', 'the level of evidence to require').choices(Level.options))
    .option('--benchmark <command>', 'proves a change of the kind performance')
    .addOption(measureOption())
    .optionsGroup('Waiting:')
    .option('--wait <minutes>', "for a person's approval (default: ask at a terminal, and else exit with 3)", minutes)
    .option('--timeout <minutes>', 'for the verdict', minutes, 120)
    .optionsGroup('Output:')
    .option('--bundle <file>', 'save the signed evidence there', writableFile)
    .option('--json', 'print the result as JSON, and the trace on standard error')
    .option('--verbose', 'also show the live output of commands')
    .addHelpText('after', HELP)
    .action(check);
}
