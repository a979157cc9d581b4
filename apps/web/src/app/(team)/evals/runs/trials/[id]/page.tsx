import * as words from '@warrant/evals/words';
import { FAULT_WORDS, labelOfRun, layerName, type Mark as Marked, type TrialResult } from '@warrant/protocol';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { requireCaller } from '#server/session.ts';
import { buttonStyle } from '#ui/button.tsx';
import { KeepFresh } from '#ui/keep-fresh.tsx';
import { PageTitle, Section } from '#ui/section.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { Badge, Mark } from '#ui/tone.tsx';
import { orNotFound } from '../../../../tasks/or-not-found.ts';
import { runPage, tracesPage } from '../../links.ts';
import { Facts, TrialBadge } from '../../marks.tsx';
import { ReviewForm } from './review-form.tsx';

export const metadata: Metadata = { title: 'Trial' };

function Marks({ marks }: { marks: (Marked & { name?: string })[] }): ReactNode {
  return (
    <ul className="space-y-2 text-sm">
      {marks.map(({ ok, name, text }, index) => (
        <li key={index} className="flex gap-2">
          <Mark tone={ok ? 'good' : 'bad'} label={ok ? 'Yes' : 'No'} className="mt-0.5" />
          <p className="min-w-0 first-letter:uppercase">
            {name && <span className="mr-2 font-medium">{name}</span>} <Sentence text={text} />
          </p>
        </li>
      ))}
    </ul>
  );
}

function Grades({ task, result }: { task: string; result: TrialResult }): ReactNode {
  const { clues, dimensions, rules, rubric } = result;
  const marks = Object.entries(dimensions).map(([name, mark]) => ({ name, ...mark }));
  return (
    <>
      {clues.length > 0 && (
        <Section title="Why it failed" text="What its log shows, the likeliest cause first.">
          <ol className="space-y-3 text-sm">
            {clues.map(({ layer, step, text }, index) => (
              <li key={index}>
                <p className="mb-0.5 flex items-center gap-2">
                  <Badge tone={index === 0 ? 'bad' : 'neutral'}>{layerName(layer)}</Badge>
                  {step > 0 && (
                    <Link href={`/tasks/${task}/replay?step=${step}`} prefetch={false} className="link">
                      Step {step}
                    </Link>
                  )}
                </p>
                <Sentence text={text} />
              </li>
            ))}
          </ol>
        </Section>
      )}
      {marks.length > 0 && (
        <Section title="Dimensions" text="How it did, on each that this trial put to the test.">
          <Marks marks={marks} />
        </Section>
      )}
      {rules.length > 0 && (
        <Section title="Rules over the trace" text="Checked against its log.">
          <Marks marks={rules} />
        </Section>
      )}
      {rubric && (
        <Section
          title="Rubric, model-labelled"
          text={rubric.unavailable ?? `The opinion of the model ${rubric.model}. It changes no verdict.`}
        >
          <Marks
            marks={rubric.marks.map(({ holds, statement, reason }) => ({ ok: holds, name: statement, text: reason }))}
          />
        </Section>
      )}
    </>
  );
}

function factsOf({ ending, models, versions, tools, faults, used }: TrialResult): [string, string][] {
  const facts: [string, string | null][] = [
    ['How it ended', ending && `${STANDINGS[ending.outcome].label}: ${ending.reason}`],
    ['Models', models.join(', ')],
    ['Prompt', versions.prompt],
    ['Policy', versions.policy],
    ['Case', versions.caseDigest],
    ['Tools', tools.join(', ')],
    ['Faults that struck', faults.map((fault) => FAULT_WORDS[fault]).join(', ')],
    ...words.MEASURED.map((each): [string, string] => [
      words.MEASURES[each].label,
      words.describeMeasure(each, used[each]),
    ]),
  ];
  return facts.flatMap(([name, value]): [string, string][] => (value ? [[name, value]] : []));
}

export default async function TrialPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { evals } = (await requireCaller()).team;
  const trial = await orNotFound(evals.trials.get((await params).id));
  const { task, result, state } = trial;
  const [run, counterpart] = await Promise.all([evals.runs.get(trial.run), evals.trials.counterpart(trial)]);
  return (
    <div className="space-y-4">
      <PageTitle
        title={`${trial.caseName}, trial ${trial.repeat}`}
        text={
          <>
            <TrialBadge trial={trial} />{' '}
            <Link href={runPage(run.id)} className="link">
              {run.suite}, {labelOfRun(run.settings)}
            </Link>
          </>
        }
      >
        <div className="flex flex-wrap gap-2">
          {counterpart && (
            <Link href={tracesPage(task, counterpart)} className={buttonStyle()}>
              Compare with one that {result?.verdict === 'resolved' ? 'failed' : 'passed'}
            </Link>
          )}
          {result?.log && (
            <a href={`/api/v1/tasks/${task}/logs/${result.log}`} className={buttonStyle()}>
              The hidden tests' output
            </a>
          )}
          {(state === 'started' || result?.ending) && (
            <Link href={`/tasks/${task}`} prefetch={false} className={buttonStyle()}>
              Open its task
            </Link>
          )}
        </div>
      </PageTitle>
      {result ? (
        <>
          <Grades task={task} result={result} />
          <Section
            title="A person's review"
            text="It stands beside the hidden tests in the report, and changes no verdict."
          >
            <ReviewForm trial={trial} />
          </Section>
          <Section title="What ran" text="Prompts, policies and cases are named by a digest of their content.">
            <Facts facts={factsOf(result)} />
          </Section>
        </>
      ) : (
        <p className="text-muted">
          {state === 'skipped'
            ? 'It was stopped before it had a result. Resume its run to try it.'
            : 'Its grades appear here once it has ended.'}
        </p>
      )}
      {(state === 'waiting' || state === 'started') && <KeepFresh />}
    </div>
  );
}
