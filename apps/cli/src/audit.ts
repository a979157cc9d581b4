import { createWriteStream, existsSync, renameSync, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { readConfig } from '@warrant/config';
import {
  AuditFilter,
  ChainBreak,
  describeIntact,
  describeUnchecked,
  NOTHING_VERIFIED,
  plural,
  Verification,
  withRound,
} from '@warrant/protocol';
import { type Command, Option } from 'commander';
import { z } from 'zod';
import { Api, taskId, taskPath } from './tasks/api.ts';
import { collect } from './tasks/commands.ts';
import { messageOf, printJson, say, warn } from './terminal.ts';

const HEADS_AT_ONCE = 1000;

const FILTERS: Record<keyof AuditFilter, string> = {
  q: 'words to search for',
  person: 'a name, an email address or an id',
  repo: 'a registered name or an address',
  from: 'a day in UTC, or a time',
  to: 'a day in UTC, or a time',
  outcome: "the task's outcome",
  model: "the model's name",
  file: "a path, a folder or a file's name",
  command: 'words that a command holds',
  host: 'a host or a domain',
  task: "a task's id",
  only: 'tasks, acts or people',
};

const Comparison = z.object({ breaks: z.array(ChainBreak), unchecked: z.int().default(0) });

interface VerifyFlags {
  heads?: string;
  key?: string[];
  json?: boolean;
}

const connect = (): Api => Api.find(readConfig());

async function read<Schema extends z.ZodType>(schema: Schema, answer: Promise<Response>): Promise<z.output<Schema>> {
  return schema.parse(await (await answer).json());
}

async function verifyChains(api: Api): Promise<Omit<Verification, 'next'>> {
  let total = NOTHING_VERIFIED;
  do {
    total = withRound(
      total,
      await read(Verification, api.get(`/audit/verify?after=${encodeURIComponent(total.next ?? '')}`)),
    );
    if (process.stderr.isTTY)
      process.stderr.write(`\r\u001b[K${total.next ? `${plural(total.chains, 'chain')} so far` : ''}`);
  } while (total.next);
  const { next: _, ...found } = total;
  return found;
}

async function verify({ heads: file, key = [], json }: VerifyFlags): Promise<void> {
  if (key.length > 0 && !file) throw new Error('--key says who must have signed the heads. Give --heads too.');
  const api = connect();
  const signed = file ? await (await import('./trusted-heads.ts')).trustedHeads(api, file, key) : null;
  const found = await verifyChains(api);
  let compared = 0;
  for (let start = 0; signed && start < signed.heads.length; start += HEADS_AT_ONCE) {
    const heads = signed.heads.slice(start, start + HEADS_AT_ONCE);
    const { breaks, unchecked } = await read(Comparison, api.post('/audit/compare', { heads }));
    compared += heads.length - unchecked;
    found.breaks.push(...breaks.filter(({ chain }) => !found.breaks.some((known) => known.chain === chain)));
  }
  const intact = found.breaks.length === 0;
  if (!intact) process.exitCode = 1;
  if (json) return printJson({ intact, ...found, heads: signed && compared });
  for (const { message } of found.breaks) say(message, 'bad');
  if (found.unchecked > 0) say(describeUnchecked(found.unchecked), 'warning');
  if (!intact) return say(`Checked ${plural(found.chains, 'chain')}. The history is not intact.`, 'bad');
  say(describeIntact(found), 'good');
  if (found.redacted > 0) say(`Recorded redactions account for the content of ${plural(found.redacted, 'event')}.`);
  const some = compared === signed?.heads.length ? '' : `${compared} that you can check of the `;
  if (signed) say(`It still holds the ${some}${plural(signed.heads.length, 'head')} signed at ${signed.at}.`, 'good');
  else say('A history that was rewritten whole, or shortened, shows only against signed heads: see --heads.', 'quiet');
}

/** A file appears only once it is whole, so a download that breaks off replaces no earlier one. */
async function save(path: string, output: string | undefined): Promise<void> {
  const { body } = await connect().get(path);
  if (!body) throw new Error('The server sent nothing.');
  if (!output) return pipeline(body, process.stdout, { end: false });
  const draft = `${output}.${process.pid}.part`;
  try {
    await pipeline(body, createWriteStream(draft, { mode: 0o600 }));
    renameSync(draft, output);
  } catch (cause) {
    if (existsSync(draft)) rmSync(draft);
    throw new Error(`${output} was not written: ${messageOf(cause)}`, { cause });
  }
  warn(`Saved ${output}.`, 'quiet');
}

export function addAuditCommands(program: Command): void {
  const audit = program.command('audit').description("check, export and redact the team's history");
  audit
    .command('verify')
    .description('check every hash chain, and name the first altered or missing event of each')
    .option('--heads <file>', 'also check that the history still holds these signed heads')
    .option('--key <file>', 'accept heads only from this public key, or this fingerprint (repeatable)', collect)
    .option('--json', 'print the result as JSON')
    .action(verify);
  audit
    .command('heads')
    .description('export the signed end of every chain, to keep somewhere else')
    .option('-o, --output <file>', 'write to this file')
    .action(({ output }: { output?: string }) => save('/audit/heads', output));

  const exporting = audit
    .command('export')
    .description('export the timeline, newest first')
    .addOption(new Option('--format <format>').choices(['jsonl', 'csv']).default('jsonl'))
    .option('-o, --output <file>', 'write to this file')
    .action(({ output, search, ...query }: Record<string, string>) =>
      save(`/audit?${new URLSearchParams({ ...query, q: search ?? '' }).toString()}`, output),
    );
  for (const [name, help] of Object.entries(FILTERS))
    exporting.option(`--${name === 'q' ? 'search' : name} <text>`, help);

  audit
    .command('redact')
    .description('remove the content of an ended task and of its forks, for good')
    .argument('<task>')
    .requiredOption('--reason <text>', 'why: it is recorded beside your name')
    .option('--text <text>', 'remove only this text, wherever it stands')
    .action(async (task: string, body: { reason: string; text?: string }) => {
      const answer = connect().post(`${taskPath(taskId(task))}/redact`, body);
      say(`Removed content from ${(await read(z.object({ tasks: z.array(z.string()) }), answer)).tasks.join(', ')}.`);
    });
  audit
    .command('reindex')
    .description('derive the timeline, the search and the insights again from the logs')
    .action(async () => {
      await connect().post('/audit/reindex');
      say('The index was dropped. The workers are deriving it again, newest tasks first.');
    });
}
