import { can, isCheck } from '@warrant/protocol';
import type { Metadata } from 'next';
import Link from 'next/link';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { knownRepositories } from '#server/known-repositories.ts';
import { viewProvider } from '#server/provider.ts';
import { requireCaller } from '#server/session.ts';
import { addressOf } from '#ui/address.ts';
import { Lacking } from '#ui/roles.tsx';
import { Notice } from '#ui/tone.tsx';
import { RemoveTemplate, TemplateLinks } from '../../dashboard/templates.tsx';
import { miningPage } from '../../evals/links.ts';
import { orNotFound } from '../or-not-found.ts';
import { Draft, draftFrom } from './draft.ts';
import { TaskForm } from './task-form.tsx';

export const metadata: Metadata = { title: 'New task' };

export default async function NewTaskPage({
  searchParams,
}: {
  searchParams: Promise<{ from?: string | string[]; template?: string | string[] }>;
}): Promise<ReactNode> {
  const caller = await requireCaller();
  if (!can(caller.actor, 'work')) return <Lacking right="work" />;
  const [from = ''] = [(await searchParams).from].flat();
  const [template = ''] = [(await searchParams).template].flat();
  const [provider, known, earlier, kept] = await Promise.all([
    viewProvider(caller),
    knownRepositories(caller),
    from ? orNotFound(caller.team.tasks.state(from)) : null,
    template ? orNotFound(caller.team.templates.get(template)) : null,
  ]);
  // A row of a list, and the shortcut, do not know what kind of task they run again.
  if (earlier && isCheck(earlier.submission)) redirect(addressOf('/checks/new', { from }));
  if (earlier?.submission.mining) redirect(miningPage(from));
  return (
    <div className="mx-auto max-w-2xl space-y-6">
      <div className="flex items-center justify-between">
        <h1 className="text-xl font-semibold tracking-tight">New task</h1>
        {kept && <RemoveTemplate id={kept.id} name={kept.name} by={kept.by} />}
        {!kept && (
          <Link href="/checks/new" prefetch={false} className="link text-sm">
            Check a change instead
          </Link>
        )}
      </div>
      <TemplateLinks current={kept?.id} />
      {!provider && (
        <Notice tone="warn">
          No model is connected yet.{' '}
          <Link href="/settings" className="link">
            Connect one, or run the sample
          </Link>
          . What you type here is kept.
        </Notice>
      )}
      {earlier && earlier.attachments.length > 0 && (
        <Notice tone="warn">
          The earlier task's attachments are not carried over. Attach them again if they are needed.
        </Notice>
      )}
      {earlier?.submission.uncommitted && (
        <Notice tone="warn">
          The earlier task began from uncommitted work, and this one will not. To keep that work, fork the earlier task.
        </Notice>
      )}
      <TaskForm
        key={from || template}
        from={from || template}
        template={kept?.name}
        known={known}
        initial={
          earlier
            ? draftFrom({ ...earlier.submission, goal: earlier.contract.goal, budget: earlier.budget })
            : kept
              ? draftFrom(kept.submission)
              : Draft.parse({})
        }
      />
    </div>
  );
}
