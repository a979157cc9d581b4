'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { FORGES } from '@warrant/protocol';
import { FolderSearch, GitBranch, type LucideIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { useSettled } from '#client/settled.ts';
import type { Pickable } from '#server/forges.ts';
import { Button } from './button.tsx';
import { Loading } from './empty.tsx';
import { Failure } from './failure.tsx';
import { VERBATIM } from './field.tsx';
import { Badge, Notice } from './tone.tsx';

interface Choice {
  name: string;
  badge: string | null;
  pick: () => void;
}

interface Found {
  choices: Choice[] | undefined;
  more: boolean | undefined;
  error: unknown;
  problems?: string[] | undefined;
  /** What to say when there is no choice. */
  none: string;
}

function Choices({ choices, more, error, problems = [], none }: Found): ReactNode {
  if (error) return <Failure error={error} />;
  if (!choices) return <Loading>Asking the forge…</Loading>;
  return (
    <>
      {problems.map((problem) => (
        <Notice key={problem} tone="warn">
          {problem}
        </Notice>
      ))}
      <ul className="max-h-56 overflow-y-auto empty:hidden">
        {choices.map(({ name, badge, pick }, index) => (
          <li key={index}>
            <button
              type="button"
              onClick={pick}
              className="flex w-full items-center gap-2 rounded-md px-2 py-2 text-left -outline-offset-2 hover:bg-ink/5 sm:py-1.5"
            >
              <span className="min-w-0 flex-1 truncate font-mono text-sm">{name}</span>
              {badge && <Badge>{badge}</Badge>}
            </button>
          </li>
        ))}
      </ul>
      <p role="status" className="px-2 text-xs text-muted empty:hidden">
        {choices.length === 0 ? none : more && 'There are more. Type to narrow the list.'}
      </p>
    </>
  );
}

interface Props {
  label: string;
  icon: LucideIcon;
  searchLabel: string;
  children: (search: string, close: () => void) => ReactNode;
}

/** A list that opens under a field, which can still be typed in. The forge is asked only while it is open. */
function Picker({ label, icon, searchLabel, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const [search, setSearch] = useState('');
  const settled = useSettled(search);
  return (
    <div className="mt-2 space-y-2">
      <Button size="small" icon={icon} aria-expanded={open} onClick={() => setOpen(!open)}>
        {label}
      </Button>
      {open && (
        <div className="space-y-2 rounded-md border bg-surface p-2">
          <input
            {...VERBATIM}
            type="search"
            autoFocus
            aria-label={searchLabel}
            placeholder={searchLabel}
            className="control"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
          {children(settled, () => setOpen(false))}
        </div>
      )}
    </div>
  );
}

function Repositories({ search, onPick }: { search: string; onPick: (repository: Pickable) => void }): ReactNode {
  const { data, error } = useQuery(
    api.forges.repositories.queryOptions({ search }, { placeholderData: keepPreviousData, retry: false }),
  );
  const choices = data?.items.map((item) => ({
    name: item.name,
    badge: item.registered && 'Registered',
    pick: () => onPick(item),
  }));
  return (
    <Choices
      choices={choices}
      more={data?.more}
      problems={data?.problems}
      error={error}
      none="No repository was found."
    />
  );
}

/** For a task, only the connections that reach repositories which are not registered have anything to add. */
export function RepositoryPicker({
  to,
  onPick,
}: {
  to: 'register' | 'submit';
  onPick: (repository: Pickable) => void;
}): ReactNode {
  const { data } = useQuery(api.forges.list.queryOptions());
  const forges = (data?.forges ?? []).filter(({ reach }) => to === 'register' || reach === 'all');
  if (forges.length === 0) return null;
  const titles = [...new Set(forges.map(({ kind }) => FORGES[kind].title))].join(' or ');
  return (
    <Picker label={`Pick from ${titles}`} icon={FolderSearch} searchLabel="Search repositories">
      {(search, close) => (
        <Repositories
          search={search}
          onPick={(repository) => {
            onPick(repository);
            close();
          }}
        />
      )}
    </Picker>
  );
}

function Branches({
  repo,
  search,
  onPick,
}: {
  repo: string;
  search: string;
  onPick: (branch: string) => void;
}): ReactNode {
  const { data, error } = useQuery(
    api.forges.branches.queryOptions({ repo, search }, { placeholderData: keepPreviousData, retry: false }),
  );
  const choices = data?.items
    .toSorted((a, b) => Number(b.name === data.defaultBranch) - Number(a.name === data.defaultBranch))
    .map(({ name }) => ({ name, badge: name === data.defaultBranch ? 'Default' : null, pick: () => onPick(name) }));
  const none = data?.defaultBranch
    ? 'No branch was found.'
    : "No connection reaches this repository. Type the branch's name.";
  return <Choices choices={choices} more={data?.more} error={error} none={none} />;
}

export function BranchPicker({ repo, onPick }: { repo: string; onPick: (branch: string) => void }): ReactNode {
  const { data } = useQuery(api.forges.list.queryOptions());
  if (!data?.forges.length || !repo.trim()) return null;
  return (
    <Picker key={repo} label="Pick a branch" icon={GitBranch} searchLabel="Search branches">
      {(search, close) => (
        <Branches
          repo={repo}
          search={search}
          onPick={(branch) => {
            onPick(branch);
            close();
          }}
        />
      )}
    </Picker>
  );
}
