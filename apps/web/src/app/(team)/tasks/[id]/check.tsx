import { useMutation } from '@tanstack/react-query';
import { type CheckedChange, originOf, shortRef } from '@warrant/protocol';
import { RotateCw } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { Capped } from './capped.tsx';
import { Fact, Part } from './sidebar/part.tsx';
import { useTask } from './task-context.ts';
import { Claimed } from './voices.tsx';

export function CheckAgainAction(): ReactNode {
  const { id } = useTask();
  const router = useRouter();
  const again = useMutation(
    api.checks.again.mutationOptions({ onSuccess: (made) => router.push(`/tasks/${made.id}`) }),
  );
  return (
    <>
      <Button
        needs="work"
        icon={RotateCw}
        busy={again.isPending || again.isSuccess}
        onClick={() => again.mutate({ id })}
      >
        Check again
      </Button>
      <Failure error={again.error} />
    </>
  );
}

/** Commit messages are plain text, whatever they look like. */
export function Commits({ commits }: CheckedChange): ReactNode {
  if (commits.length === 0) return null;
  return (
    <Claimed title="Commits" by="Their authors' words">
      <Capped most={5} items={commits}>
        {({ id, author, message }) => (
          <div key={id} className="text-sm">
            <p className="text-xs/5 text-muted">
              <span className="font-mono">{shortRef(id)}</span> · {author}
            </p>
            <p className="whitespace-pre-wrap">{message}</p>
          </div>
        )}
      </Capped>
    </Claimed>
  );
}

/** `name` is what it was asked for by, which may be only its id. */
const Commit = ({ id, name }: { id: string; name?: string }): ReactNode => (
  <>
    {name && !id.startsWith(name) && <span className="wrap-anywhere">{name} · </span>}
    <code title={id} className="text-xs">
      {shortRef(id)}
    </code>
  </>
);

export function CheckFacts(): ReactNode {
  const { submission, project } = useTask().state;
  const { pull, outside } = submission.change ?? {};
  const change = project?.change;
  return (
    <Part title="What is checked">
      <dl className="space-y-1.5">
        <Fact name="Pull request">
          {pull && (
            <a href={pull.url} rel="noreferrer" className="link">
              #{pull.number}
            </a>
          )}
        </Fact>
        <Fact name="Head">
          {change ? (
            <Commit id={change.head} name={submission.change?.head} />
          ) : (
            shortRef(submission.change?.head ?? '')
          )}
        </Fact>
        <Fact name="Base">{change && <Commit id={change.base} name={submission.ref} />}</Fact>
        <Fact name="Merge base">
          {change && change.base !== originOf(project) && <Commit id={originOf(project)} />}
        </Fact>
        <Fact name="Secrets">{outside && 'None, since it comes from outside'}</Fact>
        <Fact name="Model">None</Fact>
      </dl>
    </Part>
  );
}
