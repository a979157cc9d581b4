import { type ReactNode, useId } from 'react';
import type { KnownRepositories } from '#server/known-repositories.ts';
import { TextField } from '#ui/field.tsx';

/** What a repository's `HEAD` is: in a checkout on the server, not the branch that people would call the default. */
export function describeHead(repo: string, { registered }: KnownRepositories): string {
  const address = registered.find(({ name }) => name === repo.trim())?.address ?? repo;
  return /^[\s"'`<]*(\/|file:)/i.test(address) ? 'The checked-out branch' : 'The default branch';
}

interface Props {
  known: KnownRepositories;
  hint: string;
  value: string;
  onChange: (value: string) => void;
  error?: string;
}

export function RepositoryField({ known, ...field }: Props): ReactNode {
  const list = useId();
  return (
    <>
      <datalist id={list}>
        {known.suggested.map((repo) => (
          <option key={repo} value={repo} />
        ))}
      </datalist>
      <TextField label="Repository" placeholder="https://github.com/owner/name" list={list} code autoFocus {...field} />
    </>
  );
}
