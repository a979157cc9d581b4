import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Approval, Evidence, KINDS, plural } from '@warrant/protocol';
import { type Api, ApiError, taskPath } from '../tasks/api.ts';
import { askAtTerminal, describeApproval, howToAnswer, readPending } from '../tasks/approval.ts';
import { followToEnd } from '../tasks/follow.ts';
import { describeEvidence } from '../tasks/report.ts';
import { type Line, print, printJson, warn } from '../terminal.ts';

export interface AttendFlags {
  wait?: number;
  timeout: number;
  bundle?: string;
  json?: boolean;
  verbose?: boolean;
}

const ERROR = 2;
const WAITING = 3;
const MINUTE_MS = 60_000;

const isAttended = (): boolean => process.stdin.isTTY && process.stderr.isTTY && !process.env.CI;

/**
 * Follows a check until it has a verdict, or waits for a person who is not there. Returns the exit code. `home` is the
 * data folder of a server that stops with this command.
 */
export async function attend(api: Api, id: string, flags: AttendFlags, home?: string): Promise<number> {
  const stream = flags.json ? process.stderr : process.stdout;
  const show = (...lines: Line[]): void => lines.forEach((line) => print(line, stream));
  const stillWaits = async ({ id: approval }: Approval): Promise<boolean> =>
    (await readPending(api, id))?.id === approval;

  /** Says whether it is left waiting. */
  async function meet(approval: Approval): Promise<boolean> {
    show(...describeApproval(approval));
    const decision = flags.wait === undefined && isAttended() && (await askAtTerminal());
    if (decision) {
      await api.post(`/approvals/${approval.id}`, { decision }).catch((error: unknown) => {
        if (!(error instanceof ApiError) || ![403, 409].includes(error.status ?? 0)) throw error;
        warn(error.message);
      });
    } else if (flags.wait) {
      const answer = home
        ? { text: `\nAnswer with \`WARRANT_HOME=${home} warrant approve ${id}\`.` }
        : howToAnswer(api, id, approval);
      show(answer, { text: `Waiting up to ${plural(flags.wait, 'minute')}.`, tone: 'quiet' });
      await sleep(flags.wait * MINUTE_MS);
    }
    return stillWaits(approval);
  }

  let leave: (result: Approval | Promise<never>) => void;
  const left = new Promise<Approval>((resolve) => (leave = resolve));
  const onApproval = async (): Promise<void> => {
    // A check that was put to a person before is replayed with its answer.
    const approval = await readPending(api, id);
    if (approval && (await meet(approval))) leave(approval);
  };
  const ended = followToEnd(api, id, flags, {
    transient: home !== undefined,
    onApproval: () => void onApproval().catch((error: unknown) => leave(Promise.reject(error))),
  });
  const late = sleep((flags.timeout + (flags.wait ?? 0)) * MINUTE_MS, null, { ref: false });
  const result = await Promise.race([ended, left, late]);
  if (result === null) {
    if (home) await api.post(`${taskPath(id)}/cancel`);
    const next = home ? 'Give a longer --timeout.' : `The check goes on, and \`warrant follow ${id}\` shows it.`;
    throw new Error(`There is no verdict after ${plural(flags.timeout, 'minute')}. ${next}`);
  }

  const evidence = 'ending' in result ? result.evidence : await api.read(`${taskPath(id)}/evidence`, Evidence);
  if (!('ending' in result)) {
    const again = { text: '\nTo answer, run the same command in a terminal.', tone: 'strong' as const };
    if (flags.json)
      printJson({ id, url: api.page(id), outcome: null, reason: evidence?.reason, approval: result, evidence });
    else if (evidence) show(...describeEvidence(evidence));
    show(
      { text: `\nNot verified yet. ${evidence?.reason}`, tone: 'warning' },
      home ? again : howToAnswer(api, id, result),
    );
    if (!home) show({ text: `Then \`warrant follow ${id}\` gives the verdict.` });
  } else if (evidence?.suggestedKind && evidence.suggestedKind !== 'question') {
    show({ text: `If this is ${KINDS[evidence.suggestedKind].noun}, check it with --kind ${evidence.suggestedKind}.` });
  }
  if (flags.bundle && evidence) {
    writeFileSync(flags.bundle, await api.download(`${taskPath(id)}/bundle`));
    show({ text: `The bundle is in ${flags.bundle}.` });
  }
  if (!('ending' in result)) return WAITING;
  // A repository or a ref that cannot be read is no verdict on the change.
  return result.ending.cause === 'repository' ? ERROR : Number(result.ending.outcome !== 'verified');
}
