import { can } from '@warrant/protocol';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { knownRepositories } from '#server/known-repositories.ts';
import { requireCaller } from '#server/session.ts';
import { Command } from '#ui/output.tsx';
import { Lacking } from '#ui/roles.tsx';
import { PageTitle, Section } from '#ui/section.tsx';
import { orNotFound } from '../../tasks/or-not-found.ts';
import { CheckForm } from './check-form.tsx';
import { draftFrom } from './draft.ts';

export const metadata: Metadata = { title: 'Check a change' };

export default async function NewCheckPage({
  searchParams,
}: {
  searchParams: Promise<{ from?: string | string[] }>;
}): Promise<ReactNode> {
  const caller = await requireCaller();
  if (!can(caller.actor, 'work')) return <Lacking right="work" />;
  const [from = ''] = [(await searchParams).from].flat();
  const [known, earlier] = await Promise.all([
    knownRepositories(caller),
    from ? orNotFound(caller.team.tasks.state(from)) : null,
  ]);
  return (
    <div className="mx-auto max-w-2xl space-y-6">
      <PageTitle
        title="Check a change"
        text="Warrant tests commits by any person or agent as it tests its own work, and signs what it saw. No model is called."
      />
      <CheckForm key={from} from={from} known={known} initial={draftFrom(earlier?.submission)} />
      <Section
        title="Without this page"
        text="In a checkout, this judges your branch, pushed or not, against the default one."
      >
        <Command text="warrant check" />
        <p className="text-sm text-muted">
          To have every pull request checked, switch that on under{' '}
          <Link href="/repositories" className="link">
            its repository
          </Link>
          .
        </p>
      </Section>
    </div>
  );
}
