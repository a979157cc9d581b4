import { previewPattern, serverSettings } from '@warrant/config';
import { previewLink } from '@warrant/db';
import { whyNot } from '@warrant/protocol';
import { AppWindow } from 'lucide-react';
import type { Metadata } from 'next';
import Link from 'next/link';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { requireCaller } from '#server/session.ts';
import { buttonStyle } from '#ui/button.tsx';
import { Empty } from '#ui/empty.tsx';
import { orNotFound } from '../../or-not-found.ts';

export const metadata: Metadata = { title: 'Preview' };

/** Sends a signed-in person on to the running application, or says why it cannot. */
export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { team, actor, config, db } = await requireCaller();
  const { id } = await orNotFound(team.tasks.get((await params).id));
  const refusal = (text: string): ReactNode => (
    <Empty icon={AppWindow} title="No preview" text={text}>
      <Link href={`/tasks/${id}`} className={buttonStyle()}>
        Back to the task
      </Link>
    </Empty>
  );
  const forbidden = whyNot(actor, 'comment', 'open a preview');
  if (forbidden) return refusal(forbidden);
  const { project } = await team.tasks.state(id);
  if (!project) return refusal('The task has not read its repository yet. Try again once it has started.');
  if (!project.settings.start)
    return refusal(
      'The repository did not say how its application starts. Set that on its page or in warrant.json, and run the task again.',
    );
  const served = previewPattern(config);
  if ('obstacle' in served) return refusal(served.obstacle);
  if ((await db.workers.alive()).length === 0) return refusal('No worker is running, and a preview runs on one.');
  redirect(previewLink(served.pattern, serverSettings(config).secret, actor, id));
}
