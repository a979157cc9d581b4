import { Lock } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { checkHealth } from '#server/health.ts';
import type { Caller } from '#server/platform.ts';
import { requireCaller } from '#server/session.ts';
import { duration } from '#ui/duration.ts';
import { KeepFresh } from '#ui/keep-fresh.tsx';
import { PageTitle, Section } from '#ui/section.tsx';
import { Notice } from '#ui/tone.tsx';
import { sandboxesOf, SandboxRow, TaskRow } from './lists.tsx';
import { Figure, megabytes, WorkerRow } from './workers.tsx';

export const metadata: Metadata = { title: 'Installation' };

const MOST_ROWS = 100;

function Rows({ none, total, children }: { none: string; total: number; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return <p className="text-sm text-muted">{none}</p>;
  return (
    <>
      <ul className="divide-y">{children}</ul>
      {total > children.length && <p className="text-sm text-muted">And {total - children.length} more.</p>}
    </>
  );
}

async function Overview({ caller: { db, actor } }: { caller: Caller }): Promise<ReactNode> {
  const { operations } = db;
  const [health, totals, workers, tasks] = await Promise.all([
    checkHealth(),
    operations.totals(),
    operations.workers(),
    operations.openTasks(MOST_ROWS),
  ]);
  const sandboxes = sandboxesOf(workers);
  const unlisted = workers.filter(({ alive, report }) => alive && report?.sandboxes === null);
  const open = totals.tasks.reduce((sum, { status, count }) => sum + (status === 'ended' ? 0 : count), 0);
  return (
    <>
      <KeepFresh everyMs={5000} />
      {!health.ok && <Notice tone="bad">{health.message}</Notice>}
      <dl className="card grid grid-cols-2 gap-x-6 gap-y-3 p-5 font-medium sm:grid-cols-5">
        <Figure label="Running">{workers.reduce((sum, { running }) => sum + running, 0)}</Figure>
        <Figure label="Waiting for a worker">{totals.queued}</Figure>
        <Figure label="Longest wait">{totals.queued > 0 ? duration(totals.longestWaitSeconds * 1000) : 'None'}</Figure>
        <Figure label="Pending approvals">{totals.pendingApprovals}</Figure>
        <Figure label="Database">{megabytes(totals.databaseBytes / 1024 / 1024)}</Figure>
      </dl>
      <Section title="Workers" text="One that died stays here for an hour. The others take over its tasks.">
        <Rows none="No worker is running. Its log says why, if one was started." total={workers.length}>
          {workers.map((worker) => (
            <WorkerRow key={worker.id} worker={worker} />
          ))}
        </Rows>
      </Section>
      <Section title="Queue" text="Every team's unfinished tasks. What a task is about stays with its team.">
        <Rows none="Every task has ended." total={open}>
          {tasks.map((task) => (
            <TaskRow key={task.id} task={task} isOurs={task.teamId === actor.teamId} />
          ))}
        </Rows>
      </Section>
      <Section title="Sandboxes" text="Each is named after its task, and is removed soon after that ends.">
        {unlisted.map(({ id, driver }) => (
          <Notice key={id} tone="warn">
            {id} cannot list its sandboxes: {driver} does not answer. Run <code>warrant doctor</code> there.
          </Notice>
        ))}
        <Rows
          none={unlisted.length > 0 ? 'No other worker lists one.' : 'No sandbox is running.'}
          total={sandboxes.length}
        >
          {sandboxes.slice(0, MOST_ROWS).map((sandbox) => (
            <SandboxRow key={sandbox.name} sandbox={sandbox} />
          ))}
        </Rows>
      </Section>
    </>
  );
}

export default async function AdminPage(): Promise<ReactNode> {
  const caller = await requireCaller();
  return (
    <div className="mx-auto max-w-3xl space-y-4">
      <PageTitle title="Installation" text="Workers, the queue and sandboxes, across all teams." />
      {caller.actor.operator ? (
        <Overview caller={caller} />
      ) : (
        <Notice tone="neutral" icon={Lock}>
          Only the operator of this installation can see this.
        </Notice>
      )}
    </div>
  );
}
