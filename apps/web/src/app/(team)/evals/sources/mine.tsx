'use client';

import { useMutation } from '@tanstack/react-query';
import { Pickaxe } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useId, useState } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { beyondFields } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { miningPage } from '../links.ts';

const BLANK = { repo: '', suite: '', commits: '500', limit: '50' };

export function MineAction({ repositories }: { repositories: string[] }): ReactNode {
  const router = useRouter();
  const names = useId();
  const [open, setOpen] = useState(false);
  const [draft, setDraft] = useState(BLANK);
  const mine = useMutation(api.cases.mine.mutationOptions({ onSuccess: ({ id }) => router.push(miningPage(id)) }));
  const field = (name: keyof typeof BLANK): { value: string; error?: string; onChange: (value: string) => void } => ({
    value: draft[name],
    error: fieldError(mine.error, name),
    onChange: (value) => setDraft({ ...draft, [name]: value }),
  });
  const { repo, suite, commits, limit } = draft;
  return (
    <>
      <Button icon={Pickaxe} onClick={() => setOpen(true)}>
        Mine a repository…
      </Button>
      {open && (
        <Dialog
          title="Mine a repository"
          text="A commit becomes a case if its tests fail on its parent and pass with it, three times each. No model is called."
          confirm="Start mining"
          request={beyondFields({ error: mine.error, isPending: mine.isPending || mine.isSuccess })}
          onConfirm={() =>
            mine.mutate({ repo, suite: suite.trim() || undefined, commits: Number(commits), limit: Number(limit) })
          }
          onClose={() => setOpen(false)}
        >
          <TextField
            label="Repository"
            hint="A git URL, or a registered name."
            code
            required
            list={names}
            {...field('repo')}
          />
          <datalist id={names}>
            {repositories.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </datalist>
          <TextField label="Suite" placeholder="The repository's name" {...field('suite')} />
          <div className="grid grid-cols-2 gap-3">
            <TextField label="Latest commits to read" type="number" required {...field('commits')} />
            <TextField label="Most cases to keep" type="number" required {...field('limit')} />
          </div>
        </Dialog>
      )}
    </>
  );
}
