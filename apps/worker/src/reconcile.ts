import { Refusal } from '@warrant/db';
import { isAgentSandbox } from '@warrant/harness';
import { plural } from '@warrant/protocol';
import { PREVIEW_TASK } from './preview/preview.ts';
import type { Services } from './services.ts';
import type { Tenures } from './tenures.ts';

/** Takes up whatever the database says is due, whether or not Redis remembers it. */
export async function takeUpDueTasks({ db }: Services, tenures: Tenures): Promise<void> {
  await tenures.fill();
  await tenures.look();
  await Promise.all((await db.leases.withUnread()).map((task) => tenures.readInbox(task)));
}

/** Removes the sandboxes of ended tasks, the verifier's that no worker will come back to, and overdue previews. */
export async function sweepSandboxes({ driver, db }: Services): Promise<void> {
  const sandboxes = await driver.list();
  if (sandboxes.length === 0) return;
  const tasks = sandboxes.map(({ task }) => task);
  const [living, resting] = await Promise.all([db.leases.living(tasks), db.leases.resting(tasks)]);
  for (const { name, task, epoch } of sandboxes) {
    const current = living.get(task);
    const isOver =
      task === PREVIEW_TASK
        ? epoch < Date.now() / 1000
        : current === undefined || ((epoch < current || resting.has(task)) && !isAgentSandbox(name));
    if (isOver) await driver.remove(name);
  }
}

/** An approval that nobody answers becomes a denial, through the inbox like any other decision. */
export async function expireApprovals({ db }: Services): Promise<void> {
  for (const { id, teamId, minutes } of await db.leases.overdueApprovals()) {
    const waited = minutes >= 120 ? plural(Math.round(minutes / 60), 'hour') : plural(minutes, 'minute');
    const decision = { decision: 'deny', scope: 'once', comment: `Nobody answered within ${waited}.` } as const;
    const platform = { id: 'warrant', name: 'Warrant', teamId, role: 'member', operator: false } as const;
    await db
      .team(teamId)
      .inbox.decide(id, decision, platform)
      .catch((error: unknown) => {
        // A person got there first.
        if (!(error instanceof Refusal)) throw error;
      });
  }
}
