import { useMutation, useQuery } from '@tanstack/react-query';
import { type Ending, listed, serviceName } from '@warrant/protocol';
import { RotateCw, Settings } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Button, buttonStyle } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { ENVIRONMENT_WORKS, type Standing, STANDINGS } from '#ui/standing.tsx';
import { repositoryPage } from '../../repositories/link.ts';
import { Banner } from './lead/banner.tsx';
import type { Log } from './log/log.ts';
import { StoredLog } from './stored-log.tsx';
import { useTask } from './task-context.ts';

function standingOf({ outcome }: Ending): Standing {
  if (outcome === 'answered') return { ...ENVIRONMENT_WORKS, label: 'The environment works' };
  return outcome === 'failed' ? { ...STANDINGS.failed, label: 'The environment does not work' } : STANDINGS[outcome];
}

/** The reason, less what the label and the log say. */
function summaryOf({ outcome, cause, reason }: Ending): string {
  if (cause === 'setup') return reason.replace(/(?<=\.)\n\n[^]*/, '');
  return outcome === 'answered' ? reason.replace(/^The environment works\. /, '') : reason;
}

export function EnvironmentResult({ ending, events }: { ending: Ending; events: Log['events'] }): ReactNode {
  const router = useRouter();
  const { submission } = useTask().state;
  const registered = useQuery(api.repositories.find.queryOptions({ repo: submission.repo })).data;
  const again = useMutation(api.tasks.submit.mutationOptions({ onSuccess: (id) => router.push(`/tasks/${id}`) }));
  const setup = ending.cause === 'setup' && events.findLast((event) => event.type === 'setup.finished');
  return (
    <Banner
      standing={standingOf(ending)}
      text={
        <>
          <p>
            <Sentence text={summaryOf(ending)} />
          </p>
          <Failure error={again.error} />
        </>
      }
      actions={
        <>
          {registered && (
            <Link href={repositoryPage(registered.name)} className={buttonStyle()}>
              <Settings /> Its settings
            </Link>
          )}
          <Button
            needs="work"
            icon={RotateCw}
            busy={again.isPending || again.isSuccess}
            onClick={() => again.mutate({ ...submission, attachments: undefined, uncommitted: undefined })}
          >
            Test again
          </Button>
        </>
      }
    >
      {setup && (
        <div className="p-4">
          <StoredLog digest={setup.log} fromEnd />
        </div>
      )}
    </Banner>
  );
}

/** The page's settings and `warrant.json` as they were merged, with what was detected. */
export function EnvironmentFacts(): ReactNode {
  const { project } = useTask().state;
  if (!project) return null;
  const { settings, setup, detected, suites } = project;
  const facts = {
    Image: settings.image,
    Setup: detected ? `Detected from ${listed(detected.from)}` : setup ? `\`${setup}\`` : 'None given or detected',
    Prepare: settings.prepare && `\`${settings.prepare}\``,
    Services: settings.services.map(serviceName).join(', '),
    Suites: suites.map(({ command, cwd }) => `\`${command}\`${cwd && ` in ${cwd}`}`).join('\n') || 'None found',
  };
  return (
    <aside aria-label="Settings in use">
      <h2 className="mb-2.5 text-sm font-medium text-muted">Settings in use</h2>
      <dl className="space-y-2.5 text-sm">
        {Object.entries(facts).map(
          ([name, text]) =>
            text && (
              <div key={name}>
                <dt className="font-medium">{name}</dt>
                <dd className="text-ink/80">
                  <Sentence text={text} />
                </dd>
              </div>
            ),
        )}
      </dl>
    </aside>
  );
}
