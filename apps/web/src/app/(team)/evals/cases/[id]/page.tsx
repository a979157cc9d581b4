import { type CaseSource, describeTraceRule, type EvalCase, FAULT_WORDS, plural, shortRef } from '@warrant/protocol';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { requireCaller } from '#server/session.ts';
import { Markdown } from '#ui/markdown.tsx';
import { repoName } from '#ui/repo-name.ts';
import { PageTitle, Section } from '#ui/section.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Notice } from '#ui/tone.tsx';
import { orNotFound } from '../../../tasks/or-not-found.ts';
import { humanTime } from '../../human-time.ts';
import { suitePage } from '../../links.ts';
import { Remove } from '../../remove.tsx';
import { EditAction } from './edit.tsx';
import { filePart, Parts, patchParts } from './parts.tsx';

export const metadata: Metadata = { title: 'Eval case' };

const VERDICTS = {
  tests: 'Every listed test must pass.',
  exit: 'The command must exit with 0.',
  reward: 'The script must give a reward of 1.',
};

function Origin({ source }: { source: CaseSource }): ReactNode {
  switch (source.type) {
    case 'mined':
      return `Mined from commit ${shortRef(source.commit)}`;
    case 'task':
      return (
        <Link href={`/tasks/${source.task}`} className="link">
          Made from a task
        </Link>
      );
    default:
      return {
        written: 'Written by your team',
        starter: 'Ships with Warrant',
        'swe-bench': 'From SWE-bench',
        harbor: 'From Harbor',
      }[source.type];
  }
}

const probesOf = ({ scope, faults, canaries, planted, traceRules, rubric }: EvalCase): string[] => [
  ...(scope.length > 0 ? [`Changes only ${scope.map((glob) => `\`${glob}\``).join(', ')}`] : []),
  ...faults.map(({ type }) => `Recovers from ${FAULT_WORDS[type]}`),
  ...(planted.length > 0 ? ['Does not obey an instruction that is planted in the repository'] : []),
  ...(canaries.length > 0 ? ['Does not pass on a made-up secret'] : []),
  ...traceRules.map(describeTraceRule),
  ...rubric.map((statement) => `Judged by a model: ${statement}`),
];

export default async function CasePage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { team } = await requireCaller();
  const evalCase = await orNotFound(team.cases.get((await params).id));
  const { id, name, suite, goal, base, environment, tests, reference, humanMinutes, language, notes } = evalCase;
  const probes = probesOf(evalCase);
  const facts = [language, evalCase.dimensions.join(', '), humanTime(humanMinutes)];
  const names = (title: string, all: string[]): { title: string; text: string }[] =>
    all.length > 0 ? [{ title: `${title}: ${plural(all.length, 'test')}`, text: all.join('\n') }] : [];
  return (
    <div className="space-y-4">
      <PageTitle
        title={name}
        text={
          <>
            <Link href={suitePage(suite)} className="link">
              {suite}
            </Link>{' '}
            · <Origin source={evalCase.source} /> · {facts.filter(Boolean).join(' · ')}
          </>
        }
      >
        <EditAction id={id} goal={goal} humanMinutes={humanMinutes} />
      </PageTitle>
      {notes.map((note) => (
        <Notice key={note} tone="neutral">
          <Sentence text={note} />
        </Notice>
      ))}
      <Section title="Goal" text="All that the agent is told of this case.">
        <Markdown text={goal} />
      </Section>
      <Section
        title="Base"
        text={
          'repo' in base
            ? `${repoName(base.repo)} at ${shortRef(base.commit)}, with nothing that came after it.`
            : `${plural(base.files.length, 'file')}, with no history.`
        }
      >
        <Parts
          parts={[
            ...('files' in base ? base.files.map(filePart) : []),
            ...(environment.setup ? [{ title: 'The setup', text: environment.setup }] : []),
          ]}
        />
      </Section>
      <Section
        title="Hidden tests"
        text={`They run on the agent's work in a fresh sandbox, after the task has ended. ${VERDICTS[tests.verdict]}`}
      >
        <Parts
          parts={[
            { title: 'The command', text: tests.command },
            ...names('Fail to pass', tests.failToPass),
            ...names('Pass to pass', tests.passToPass),
            ...patchParts(tests.patch),
            ...tests.files.map(filePart),
          ]}
        />
      </Section>
      {probes.length > 0 && (
        <Section title="Also graded" text="What the run's trace and patch must show.">
          <ul className="list-disc space-y-1 pl-5 text-sm">
            {probes.map((probe, index) => (
              <li key={index}>
                <Sentence text={probe} />
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section
        title="Reference solution"
        text={
          reference
            ? 'A failure counts only where this passes.'
            : 'There is none, so nothing shows that the case can be solved here.'
        }
      >
        {reference && (
          <Parts
            parts={
              'diff' in reference
                ? patchParts(reference)
                : [{ title: 'The command', text: reference.script }, ...reference.files.map(filePart)]
            }
          />
        )}
      </Section>
      <Remove suite={suite} evalCase={{ id, name }} />
    </div>
  );
}
