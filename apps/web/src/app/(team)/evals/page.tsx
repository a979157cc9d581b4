import { can, plural } from '@warrant/protocol';
import { FlaskConical } from 'lucide-react';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { STARTER_SUITE } from '#server/cases.ts';
import { requireCaller } from '#server/session.ts';
import { Empty } from '#ui/empty.tsx';
import { PageTitle } from '#ui/section.tsx';
import { LinkProgress } from '../links.tsx';
import { suitePage } from './links.ts';
import { ImportAction } from './sources/import.tsx';
import { MineAction } from './sources/mine.tsx';
import { StarterAction } from './sources/starter.tsx';

export const metadata: Metadata = { title: 'Evals' };

export default async function EvalsPage(): Promise<ReactNode> {
  const { team, actor } = await requireCaller();
  const [suites, repositories] = await Promise.all([team.suites.list(), team.repositories.list()]);
  return (
    <div className="space-y-4">
      <PageTitle
        title="Evals"
        text="Tasks with known answers, to measure which model and which mechanism earn their cost."
      >
        {can(actor, 'configure') && (
          <div className="flex flex-wrap gap-2">
            {!suites.some(({ name }) => name === STARTER_SUITE) && <StarterAction />}
            <MineAction repositories={repositories.map(({ name }) => name)} />
            <ImportAction />
          </div>
        )}
      </PageTitle>
      {suites.length === 0 ? (
        <Empty
          icon={FlaskConical}
          title="No suites yet"
          text="A maintainer can add the starter suite, mine your own history for fixes that brought a test, or import SWE-bench and Harbor tasks. A finished task becomes a case from its page."
        />
      ) : (
        <ul className="card divide-y overflow-hidden">
          {suites.map(({ id, name, cases }) => (
            <li key={id}>
              <Link
                href={suitePage(name)}
                className="flex items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-ink/3"
              >
                <FlaskConical className="text-muted" />
                <span className="min-w-0 flex-1 truncate font-medium">{name}</span>
                <span className="text-sm text-muted tabular-nums">{plural(cases, 'case')}</span>
                <LinkProgress />
              </Link>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
