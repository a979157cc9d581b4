import { Bell } from 'lucide-react';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { requireCaller } from '#server/session.ts';
import { buttonStyle } from '#ui/button.tsx';
import { LinkProgress } from '../links.tsx';
import { ProposedMemories } from '../settings/knowledge/memory-list.tsx';
import { InboxList } from './inbox-list.tsx';

export const metadata: Metadata = { title: 'Inbox' };

export default async function InboxPage(): Promise<ReactNode> {
  await requireCaller();
  return (
    <div className="mx-auto max-w-240 space-y-6">
      <div className="flex items-center justify-between">
        <h1 className="text-xl font-semibold tracking-tight">Inbox</h1>
        <Link href="/settings/notifications" className={buttonStyle()}>
          <Bell />
          Notifications
          <LinkProgress />
        </Link>
      </div>
      <InboxList />
      <ProposedMemories />
    </div>
  );
}
