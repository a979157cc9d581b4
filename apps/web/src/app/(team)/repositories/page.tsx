import { can } from '@warrant/protocol';
import { FolderGit2, KeyRound } from 'lucide-react';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { requireCaller } from '#server/session.ts';
import { Empty } from '#ui/empty.tsx';
import { PageTitle } from '#ui/section.tsx';
import { Badge } from '#ui/tone.tsx';
import { LinkProgress } from '../links.tsx';
import { repositoryPage } from './link.ts';
import { Register } from './register.tsx';

export const metadata: Metadata = { title: 'Repositories' };

export default async function RepositoriesPage(): Promise<ReactNode> {
  const { team, actor } = await requireCaller();
  const repositories = await team.repositories.list();
  const register = can(actor, 'configure') && <Register />;
  return (
    <div className="mx-auto max-w-2xl space-y-4">
      <PageTitle title="Repositories" text="Where your team's code is, and how to install and test it.">
        {repositories.length > 0 && register}
      </PageTitle>
      {repositories.length === 0 ? (
        <Empty
          icon={FolderGit2}
          title="No repositories yet"
          text="A task can use any public address as it is. A maintainer registers one to give it a name, a credential, services, rules or secrets."
        >
          {register}
        </Empty>
      ) : (
        <ul className="card divide-y overflow-hidden">
          {repositories.map(({ id, name, address, credential }) => (
            <li key={id}>
              <Link href={repositoryPage(name)} className="flex gap-3 px-4 py-3 -outline-offset-2 hover:bg-ink/3">
                <FolderGit2 className="mt-[3px] text-muted" />
                <div className="min-w-0 flex-1">
                  <p className="font-medium">{name}</p>
                  <p className="mt-0.5 truncate text-sm text-muted">{address}</p>
                </div>
                {credential && (
                  <Badge>
                    <KeyRound /> {credential === 'https' ? 'Token' : 'SSH key'}
                  </Badge>
                )}
                <LinkProgress />
              </Link>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
