'use client';

import { useMutation } from '@tanstack/react-query';
import type { RegisteredRepository } from '@warrant/protocol';
import { FlaskConical } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { ConcurrencyField } from '#ui/concurrency-field.tsx';
import { DeliveryRules } from '#ui/delivery-rules.tsx';
import { Failure } from '#ui/failure.tsx';
import { useCan } from '#ui/roles.tsx';
import { CommandRules, HostRules, PathRules, ToolRules } from '#ui/rules-fields.tsx';
import { SaveBar } from '#ui/save-bar.tsx';
import { PageTitle, ReadOnlyNotice, Section } from '#ui/section.tsx';
import { AccessFields } from '../access-fields.tsx';
import { bodyOf, type Draft, draftOf } from '../draft.ts';
import { repositoryPage } from '../link.ts';
import { HookFields } from './hook-fields.tsx';
import { ProbeFields } from './probe-fields.tsx';
import { ApplicationFields, EnvironmentFields, ServiceFields, TestFields } from './settings-fields.tsx';

export function RepositoryForm({ repository }: { repository: RegisteredRepository }): ReactNode {
  const router = useRouter();
  const locked = !useCan('configure');
  const [saved, setSaved] = useState(repository);
  const [draft, setDraft] = useState(() => draftOf(repository));
  const changed = JSON.stringify(draft) !== JSON.stringify(draftOf(saved));

  const test = useMutation(api.tasks.submit.mutationOptions({ onSuccess: (id) => router.push(`/tasks/${id}`) }));
  const startTest = ({ name }: RegisteredRepository): void =>
    test.mutate({ repo: name, goal: `Test the environment of ${name}`, mode: 'environment' });
  const save = useMutation(
    api.repositories.save.mutationOptions({
      onSuccess(stored) {
        setSaved(stored);
        setDraft(draftOf(stored));
        if (stored.name === saved.name) router.refresh();
        else router.replace(repositoryPage(stored.name));
      },
    }),
  );
  const store = (onSuccess?: typeof startTest): void =>
    save.mutate({ ...bodyOf(draft), existing: saved.name }, { onSuccess });
  const part = <Key extends keyof Draft>(key: Key) =>
    ({
      value: draft[key],
      onChange: (value: Draft[Key]) => setDraft({ ...draft, [key]: value }),
      error: save.error,
    }) as const;

  return (
    <form
      noValidate
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        store();
      }}
    >
      <PageTitle title={saved.name} text="A value set here wins over the one in warrant.json, and lists are joined.">
        <Button
          variant="primary"
          needs="work"
          icon={FlaskConical}
          busy={test.isPending || test.isSuccess}
          disabled={save.isPending}
          onClick={() => (changed ? store(startTest) : startTest(saved))}
        >
          {changed ? 'Save and test' : 'Test this environment'}
        </Button>
      </PageTitle>
      <Failure error={test.error} />
      {locked && <ReadOnlyNotice />}
      <fieldset disabled={locked || save.isPending} className="min-w-0 space-y-4">
        <Section title="Access" text="Warrant reads the repository, and writes only the branches that it publishes.">
          <AccessFields {...part('access')} saved={saved} />
        </Section>
        <Section title="Environment" text="Built once and cached. The agent and each test run get their own copy.">
          <EnvironmentFields {...part('settings')} />
        </Section>
        <Section title="Services" text="Each sandbox gets its own, fresh and empty, on localhost.">
          <ServiceFields {...part('settings')} />
        </Section>
        <Section title="Tests" text="What Warrant runs to judge a change.">
          <TestFields {...part('settings')} />
        </Section>
        <Section title="Application" text="How to run it, for the agent's browser, browser flows and the live preview.">
          <ApplicationFields {...part('settings')} />
        </Section>
        <Section
          title="Hooks"
          text="Commands that run in the agent's sandbox. They can hold work back, and never prove it."
        >
          <HookFields {...part('settings')} />
        </Section>
        <Section title="Rules" text="Added to the team's rules. Where they differ, the stricter wins.">
          <CommandRules {...part('rules')} />
          <HostRules {...part('rules')} />
          <ToolRules {...part('rules')} />
          <PathRules {...part('rules')} />
        </Section>
        <Section
          title="Delivery"
          text="Pushing work to a branch, and what follows. The default branch is never pushed to."
        >
          <DeliveryRules {...part('rules')} />
          <ProbeFields {...part('settings')} />
        </Section>
        <Section title="Queue" text="Tasks over the limit wait their turn. The team's limit holds too.">
          <ConcurrencyField {...part('concurrency')} />
        </Section>
      </fieldset>
      <SaveBar changed={changed} request={save} />
    </form>
  );
}
