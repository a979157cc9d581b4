import {
  backingOf,
  type Cause,
  deliveryStage,
  describeCriterion,
  type Ending,
  isCheck,
  isStale,
  type TaskEvent,
  type TaskState,
} from '@warrant/protocol';
import { Download, FileArchive, Settings } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { buttonStyle } from '#ui/button.tsx';
import { Markdown } from '#ui/markdown.tsx';
import { useCan } from '#ui/roles.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { Badge } from '#ui/tone.tsx';
import { PublishAction, useMayPublish } from '../delivery/publish-action.tsx';
import { CheckAgainAction } from '../check.tsx';
import { Notes } from '../notes.tsx';
import { StoredLog } from '../stored-log.tsx';
import { routeOf, useTask } from '../task-context.ts';
import { Claimed } from '../voices.tsx';
import { AcceptAction, ExtendAction, JudgeAction, RunAgainAction } from './actions.tsx';
import { Banner } from './banner.tsx';

const FAILURES: Partial<Record<Cause, string>> = {
  repository: 'the repository could not be read',
  setup: 'setup did not succeed',
  sandbox: 'the sandbox did not work',
  model: 'the model could not be used',
  budget: 'the budget ran out',
  stuck: 'the agent was stuck',
  internal: 'a fault in Warrant',
};

export const blamesSubmission = (cause: Cause): boolean => cause === 'repository' || cause === 'setup';

/** What stands in for evidence when a task ends without a change to judge. */
function detailOf({ outcome, cause, reason }: Ending, state: TaskState, events: TaskEvent[]): ReactNode {
  if (outcome === 'answered' && state.evidence) {
    return (
      <Claimed title="Answer">
        <Markdown text={state.evidence.claim.summary} className="max-w-3xl text-ink" />
      </Claimed>
    );
  }
  if (outcome === 'gave_up') {
    return (
      <Claimed title="What was learned">
        <Markdown text={reason} className="max-w-3xl text-ink" />
        {state.notes.length > 0 && <Notes notes={state.notes} />}
      </Claimed>
    );
  }
  const setup = cause === 'setup' && events.findLast((event) => event.type === 'setup.finished');
  return setup && <StoredLog digest={setup.log} fromEnd />;
}

/** The reason, less any part that the detail shows. */
function summaryOf({ cause, reason }: Ending): string {
  if (cause === 'gave_up') return 'The agent stopped, and makes no claim that the task is done.';
  return cause === 'setup' ? reason.replace(/(?<=\.)\n\n[^]*/, '') : reason;
}

function Actions({ ending: { outcome, cause } }: { ending: Ending }): ReactNode {
  const { id, state } = useTask();
  const maintains = useCan('configure');
  const { evidence, acceptance, project, tree } = state;
  const changed = project !== null && tree !== project.tree;
  const settled = outcome === 'verified' || outcome === 'answered';
  const current = evidence && !isStale(state) ? evidence : null;
  const wanted = settled || acceptance !== null;
  const steered = !state.submission.trial;
  // From the first request on, the delivery panel offers it.
  const publishes = useMayPublish() && deliveryStage(state).id === 'unpublished';
  const patchIsNext = wanted && !publishes && deliveryStage(state).id === 'unpublished';
  return (
    <>
      {steered && cause === 'budget' && <ExtendAction />}
      {steered && evidence && cause === 'verdict' && !wanted && <JudgeAction suggested={evidence.suggestedKind} />}
      {steered && changed && !wanted && maintains && <AcceptAction />}
      {cause === 'model' && (
        <Link href="/settings" className={buttonStyle({ variant: 'primary' })}>
          <Settings /> Model settings
        </Link>
      )}
      {publishes && (
        <PublishAction label={wanted ? 'Publish…' : 'Publish a draft…'} urged={backingOf(state) !== 'unverified'} />
      )}
      {changed && (
        <a href={routeOf(id, 'patch')} download className={buttonStyle({ variant: patchIsNext ? 'primary' : 'plain' })}>
          <Download /> {wanted ? 'Download patch' : 'Patch'}
        </a>
      )}
      {current && (
        <a href={routeOf(id, 'bundle')} download className={buttonStyle()}>
          <FileArchive /> {wanted ? 'Evidence bundle' : 'Bundle'}
        </a>
      )}
      {isCheck(state.submission) && !wanted && <CheckAgainAction />}
      {blamesSubmission(cause) && <RunAgainAction urged />}
    </>
  );
}

export function Result({ ending, events }: { ending: Ending; events: TaskEvent[] }): ReactNode {
  const { state } = useTask();
  const { acceptance, evidence } = state;
  const failure = FAILURES[ending.cause];
  const standing = STANDINGS[ending.outcome];
  const detail = detailOf(ending, state, events);
  const untested =
    ending.cause === 'verdict'
      ? (evidence?.criteria ?? []).filter(({ tests, signedOffBy }) => tests.length === 0 && !signedOffBy)
      : [];
  return (
    <Banner
      standing={failure ? { ...standing, label: `Failed: ${failure}` } : standing}
      beside={acceptance && <Badge>accepted by {acceptance.by.name}</Badge>}
      actions={<Actions ending={ending} />}
      text={
        <>
          <p>
            <Sentence text={summaryOf(ending)} />
          </p>
          {untested.map(({ criterion }) => (
            <p key={criterion.id} className="text-sm text-muted">
              <span className="font-mono text-xs">{criterion.id}</span> {describeCriterion(criterion)} (no test)
            </p>
          ))}
          {acceptance && (
            <p className="text-sm whitespace-pre-line text-muted">
              {acceptance.by.name} accepted it: “{acceptance.reason}”
            </p>
          )}
        </>
      }
    >
      {detail && <div className="p-4">{detail}</div>}
    </Banner>
  );
}
