import { markdown } from '@warrant/bundle';
import {
  type Backing,
  backingOf,
  BACKINGS,
  type Claim,
  cut,
  type Evidence,
  isStale,
  plural,
  PREDICATES,
  type Push,
  shortCommit,
  type TaskState,
} from '@warrant/protocol';
import { defused } from './message.ts';

const { blocks, code, list, table } = markdown;

const MOST_ITEMS = 10;
/** With these, a description stays under GitHub's 65,536 characters. */
const LONGEST_TEXT = 400;
const LONGEST_ACCOUNT = 4000;
const STATUSES = { proven: '✅ Proven', refuted: '❌ Refuted', unproven: '⚠️ Unproven' };

/** The escapes would show inside a code span, so a mention is broken with a joiner that has no width. */
const inert = (words: string, most = LONGEST_TEXT): string => defused(cut(words, most).replaceAll('@', '@\u2060'));
const text = (words: string): string => markdown.text(inert(words));

/** Our own sentences name commands in backticks. */
const sentence = (words: string): string =>
  cut(words, LONGEST_TEXT)
    .split(/`([^`|\n]+)`/)
    .map((part, index) => (index % 2 ? code(part) : part.replace(/\S(.*\S)?/s, (core) => text(core))))
    .join('')
    .replace(/\s+/g, ' ');

const titled = (title: string, items: string[]): string | null =>
  items.length > 0
    ? `**${title}**\n\n${list([...items.slice(0, MOST_ITEMS), ...(items.length > MOST_ITEMS ? [`and ${items.length - MOST_ITEMS} more`] : [])])}`
    : null;

function lead({ ending, acceptance }: TaskState, backing: Backing): string {
  const verdict = `**${BACKINGS[backing]}.** ${backing === 'unverified' ? `The task ended ${ending?.outcome.replace('_', ' ')}. ` : ''}`;
  const accepted =
    backing === 'accepted' && acceptance
      ? `${text(acceptance.by.name)} accepted it: “${text(acceptance.reason)}” `
      : '';
  return `${verdict}${accepted}${sentence(ending?.reason ?? '')}`;
}

function inBrief(evidence: Evidence, [first = evidence.claim, ...later]: Claim[]): (string | null)[] {
  const { claim, predicates, provingTests, exceptions, exceptionsApprovedBy, notRun, hunks, knownFailures } = evidence;
  const approval = exceptionsApprovedBy ? `approved by ${text(exceptionsApprovedBy.name)}` : 'not approved';
  const unexercised = hunks.filter(({ proof }) => proof === 'unexercised');
  return [
    "The agent's account, which was not checked:",
    markdown.quote(inert([first.summary, first.rootCause].filter(Boolean).join('\n\n'), LONGEST_ACCOUNT)),
    titled(
      'Since then, by its account',
      later.map(({ summary }) => text(summary)),
    ),
    table(
      ['What Warrant checked', 'Result', 'Why'],
      predicates.map(({ id, status, reason }) => [PREDICATES[id], STATUSES[status], sentence(reason)]),
    ),
    titled(
      'Tests that prove it',
      provingTests.map(({ name, file }) => `${text(name)}${file ? ` in ${code(file)}` : ''}`),
    ),
    titled(
      `Exceptions, ${approval}`,
      exceptions.map(({ path, reason, observed }) => `${code(path)}: ${text(reason || observed.join(' '))}`),
    ),
    titled(
      'Changed lines that no test needs',
      unexercised.map(({ path, newStart }) => code(newStart ? `${path}:${newStart}` : path)),
    ),
    titled(
      'Not run',
      notRun.map(({ what, reason }) => sentence(`${what}: ${reason}`)),
    ),
    titled('Failing before the change and still', knownFailures.map(text)),
    titled('Risks and work left, as the agent sees them', [...claim.risks, ...claim.notDone].map(text)),
  ];
}

/** The evidence in brief. */
export function describeForPull(state: TaskState, accounts: Claim[], push: Push, page: string): string {
  const { origin } = state.submission;
  const evidence = isStale(state) ? null : state.evidence;
  const runs = evidence ? `${plural(evidence.runs.length, 'run')} in fresh sandboxes, on` : 'There is no verdict on';
  return blocks(
    lead(state, backingOf(state)),
    origin?.type === 'issue' && `Closes #${origin.number}`,
    ...(evidence ? inBrief(evidence, accounts) : []),
    `${runs} ${shortCommit(push.commit)}, whose base is ${shortCommit(push.base.origin)}. Submitted by ${text(state.submitter.name)}. [The task and its evidence](${page})`,
  );
}

/** Replaces this task's part of a description, and keeps whatever people wrote around it. */
export function withPart(description: string, task: string, part: string): string {
  const [open, close] = [`<!-- warrant ${task} -->`, `<!-- /warrant ${task} -->`];
  const whole = `${open}\n\n${part}\n\n${close}`;
  const from = description.indexOf(open);
  const to = description.indexOf(close, from);
  if (from < 0 || to < 0) return blocks(description.trimEnd(), whole);
  return description.slice(0, from) + whole + description.slice(to + close.length);
}
