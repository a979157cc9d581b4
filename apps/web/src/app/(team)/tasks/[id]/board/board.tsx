import { type Board, boardOf, FEATURE_STATUSES, type FeatureStatus, originOf } from '@warrant/protocol';
import clsx from 'clsx';
import { CirclePause, CircleSlash, GitCommitHorizontal, type LucideIcon, Mails } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonStyle } from '#ui/button.tsx';
import { Disclosure } from '#ui/disclosure.tsx';
import { Markdown } from '#ui/markdown.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Mark, TEXT, type Tone } from '#ui/tone.tsx';
import { routeOf, useTask } from '../task-context.ts';
import { Claimed } from '../voices.tsx';
import { FeatureFacts, StartFact } from './feature-facts.tsx';

const LOOKS: Record<FeatureStatus, { tone: Tone; icon?: LucideIcon; bar: string }> = {
  proposed: { tone: 'neutral', bar: 'bg-ink/8' },
  todo: { tone: 'neutral', bar: 'bg-ink/8' },
  active: { tone: 'busy', bar: 'bg-busy' },
  halted: { tone: 'warn', icon: CirclePause, bar: 'bg-warn' },
  failed: { tone: 'bad', bar: 'bg-bad' },
  skipped: { tone: 'neutral', icon: CircleSlash, bar: 'bg-muted/50' },
  done: { tone: 'good', bar: 'bg-good' },
};

function FeatureRow({ feature, running }: { feature: Board['features'][number]; running: boolean }): ReactNode {
  const { number, title, status, commit, reason, summary, doubts } = feature;
  const { tone, icon } = LOOKS[status];
  return (
    <li>
      <Disclosure
        className="px-4 py-2.5 text-sm"
        summary={
          <span className="flex min-w-0 flex-1 items-start gap-2.5">
            <Mark tone={tone} icon={status === 'active' && !running ? CirclePause : icon} className="mt-0.5" />
            <span className="min-w-0 flex-1">
              <span className="text-muted tabular-nums">{number}.</span> {title}
            </span>
            {commit && (
              <code title={`Commit ${commit}`} className="shrink-0 text-xs/5 text-muted">
                {commit.slice(0, 7)}
              </code>
            )}
            <span className={clsx('shrink-0 text-xs/5', TEXT[tone])}>{FEATURE_STATUSES[status]}</span>
          </span>
        }
      >
        <div className="space-y-3 px-4 pb-4 text-sm sm:pl-10.5">
          {reason && (
            <p className="whitespace-pre-line">
              <span className="font-medium">{status === 'done' ? 'The verifier saw: ' : 'Why it was not done: '}</span>
              <Sentence text={reason} />
            </p>
          )}
          <FeatureFacts {...feature} />
          {summary && (
            <Claimed title="What was built">
              <Markdown text={summary} />
            </Claimed>
          )}
          {doubts.length > 0 && (
            <Claimed title="Doubts" by="A second model's opinion">
              {doubts.map(({ path, line, text }, index) => (
                <p key={index}>
                  <code className="text-xs">{line ? `${path}:${line}` : path}</code> <Sentence text={text} />
                </p>
              ))}
            </Claimed>
          )}
        </div>
      </Disclosure>
    </li>
  );
}

/** A project's features and their commits. A list that is only proposed is shown by its approval. */
export function FeatureBoard(): ReactNode {
  const { id, state } = useTask();
  const board = boardOf(state);
  const features = board?.features.filter(({ status }) => status !== 'proposed') ?? [];
  if (!board || (features.length === 0 && (board.approval || state.ending))) return null;
  const downloads = features.some(({ commit }) => commit) && (
    <div className="flex gap-2">
      {state.project && originOf(state.project) === state.project.commit && (
        <a href={routeOf(id, 'commits?format=bundle')} download className={buttonStyle({ size: 'small' })}>
          <GitCommitHorizontal /> Git bundle
        </a>
      )}
      <a href={routeOf(id, 'commits?format=patches')} download className={buttonStyle({ size: 'small' })}>
        <Mails /> Patch series
      </a>
    </div>
  );
  return (
    <section aria-label="Features" className="card overflow-hidden shadow-xs">
      <div className="space-y-2.5 px-4 py-3">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <h2 className="text-sm font-semibold">
            {features.length > 0 ? board.progress : 'The agent is splitting the goal into features.'}
          </h2>
          {downloads}
        </div>
        {features.length > 0 ? (
          <div aria-hidden className="flex h-1.5 gap-0.5 overflow-hidden rounded-full">
            {features.map(({ number, status }) => (
              <span key={number} className={clsx('flex-1', LOOKS[status].bar)} />
            ))}
          </div>
        ) : (
          <p className="text-sm text-muted">Nothing is built until you have approved the list and its checks.</p>
        )}
        {board.start && <StartFact start={board.start} />}
      </div>
      <ol className="divide-y border-t empty:hidden">
        {features.map((feature) => (
          <FeatureRow key={feature.number} feature={feature} running={state.status === 'running'} />
        ))}
      </ol>
    </section>
  );
}
