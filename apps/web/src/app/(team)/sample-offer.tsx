'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { Markdown } from '#ui/markdown.tsx';
import { useCan } from '#ui/roles.tsx';
import { REPLAY_MEANING, ReplayBadge } from '#ui/standing.tsx';

export function SampleOffer({ primary = false }: { primary?: boolean }): ReactNode {
  const router = useRouter();
  const samples = useQuery(api.samples.list.queryOptions());
  const submit = useMutation(api.tasks.submit.mutationOptions({ onSuccess: (id) => router.push(`/tasks/${id}`) }));
  const [chosen, setChosen] = useState<string>();
  const submitted = submit.isPending || submit.isSuccess;
  if (!useCan('work')) return null;
  const error = samples.error ?? submit.error;
  return (
    <div className="card flex flex-col gap-4 p-5">
      <div>
        <h2 className="flex items-center gap-2 font-semibold">
          Watch a sample task <ReplayBadge />
        </h2>
        <p className="mt-1 text-sm text-muted">Small repositories with real bugs. They need no key. {REPLAY_MEANING}</p>
      </div>
      {primary && (
        <ol className="list-decimal space-y-1.5 pl-5 text-sm marker:text-muted">
          <li>The agent finds the cause, and writes a fix and a way to check it.</li>
          <li>Warrant runs the checks itself, on the old code and the new.</li>
          <li>You get the patch, with the evidence for it.</li>
        </ol>
      )}
      {samples.isPending && <Loading>Finding the samples…</Loading>}
      {samples.data?.map(({ repo, title, goal }, index) => (
        <section key={repo} aria-label={title} className="rounded-md border bg-canvas p-3 text-sm">
          <p className="font-medium">{title}</p>
          <Markdown text={goal} className="mt-1 text-muted" />
          <Button
            className="mt-3"
            variant={primary && index === 0 ? 'primary' : 'plain'}
            icon={Play}
            disabled={submitted}
            busy={submitted && chosen === repo}
            onClick={() => {
              setChosen(repo);
              submit.mutate({ repo, goal: `${title}\n\n${goal}` });
            }}
          >
            Run the sample
          </Button>
        </section>
      ))}
      <Failure error={error} />
    </div>
  );
}
