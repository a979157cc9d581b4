import type { TaskEvent } from '@warrant/protocol';
import clsx from 'clsx';
import { Fragment, type ReactNode, useMemo, useState } from 'react';
import { Button } from '#ui/button.tsx';
import { Following } from '#ui/output.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { groupRuns } from '../evidence/run-words.ts';
import { RunGroup } from '../evidence/runs.tsx';
import { liveKey, type Log } from '../log/log.ts';
import { BranchDialog, type Branching } from '../steering/branch-dialog.tsx';
import { isReplay, useTask } from '../task-context.ts';
import { CallStep } from './call-step.tsx';
import { SubagentTrace } from './context-steps.tsx';
import { EventStep, ModelText } from './event-step.tsx';
import { LazyBlocks } from './lazy-blocks.tsx';
import { lineageOf } from './lineage.ts';
import { Message } from './message.tsx';
import { MomentMenu } from './moment.tsx';
import { outcomesIn } from './outcomes.ts';
import { ProjectSteps } from './project-steps.tsx';
import { SetupStep } from './setup-step.tsx';
import { STEP, Step } from './step.tsx';
import { AttemptDivider, Instruction } from './turning-points.tsx';

const EVENTS_AT_A_TIME = 600;

/** `past`: a part of the log, shown as it stood. */
export function Trace({ log: { events, live, followUps }, past }: { log: Log; past?: boolean }): ReactNode {
  const { id, state, redaction } = useTask();
  const [recent] = useState(Math.max(0, events.length - EVENTS_AT_A_TIME));
  const [first, setFirst] = useState(recent);
  const { calls, setups, lastSetup, runs, subagents } = useMemo(() => outcomesIn(events), [events]);
  const { abandoned, stretches, moments, attempts } = useMemo(() => lineageOf(events), [events]);
  const [branching, setBranching] = useState<Branching | null>(null);
  const steerable = !past && !redaction && !isReplay(state) && state.submission.mode !== 'environment';
  const firstRead = events.find((event) => event.type === 'project.read');
  const running = !past && state.status === 'running';
  const speech = running && state.openCalls.length === 0 && live[liveKey('model', state.steps + 1)];

  const phaseOf = (wanted: string): 'running' | 'waiting' | 'abandoned' => {
    const open = state.openCalls.find(({ call }) => call.id === wanted);
    return open ? ((open.started || wanted in state.explorations) && running ? 'running' : 'waiting') : 'abandoned';
  };

  const show = (event: TaskEvent): ReactNode => {
    const step = moments.get(event.seq);
    const followUp = followUps[event.seq];
    return (
      <>
        <EventStep event={event} />
        {event.type === 'project.read' && firstRead && (
          <ProjectSteps project={event.project} first={firstRead.project} />
        )}
        {groupRuns(runs.get(event.seq) ?? []).map((group) => (
          <RunGroup key={`${group[0].stage} ${group[0].purpose} ${group[0].id}`} runs={group} className={STEP} />
        ))}
        {event.type === 'setup.started' && (
          <SetupStep
            command={event.command}
            finished={setups.get(event.seq)}
            live={running && event.seq === lastSetup ? (live[liveKey('setup')] ?? '') : null}
          />
        )}
        {event.type === 'model.replied' &&
          event.reply.calls.map((call) => (
            <Fragment key={call.id}>
              <CallStep
                call={call}
                result={calls.get(call.id)}
                phase={phaseOf(call.id)}
                denied={state.approvals.some((each) => each.call === call.id && each.status === 'denied')}
                live={live[liveKey('tool', call.id)]}
              />
              <SubagentTrace events={subagents.get(call.id)} live={running && call.id in state.explorations} />
            </Fragment>
          ))}
        {steerable && step !== undefined && <MomentMenu task={id} step={step} onChoose={setBranching} />}
        {event.type === 'task.restored' && <Instruction {...event} />}
        {event.type === 'attempt.ended' && <AttemptDivider event={event} number={attempts.get(event.seq) ?? 1} />}
        {followUp && <Message name={followUp.by.name} at={event.at} text={followUp.text} deed="followed up" />}
      </>
    );
  };

  const rows = (from: number, to?: number): ReactNode =>
    events.slice(from, to).map((event) => (
      <div
        key={event.seq}
        className={clsx('group/event', abandoned.has(event.seq) && 'ml-2 flow-root border-l-2 border-edge pl-1')}
      >
        {stretches.has(event.seq) && <p className="px-2 py-1 text-xs font-medium text-muted">Abandoned by a rewind</p>}
        <div className={clsx(abandoned.has(event.seq) && 'text-muted grayscale')}>{show(event)}</div>
      </div>
    ));

  return (
    <Following
      active={running}
      className={clsx(
        'card px-2 py-1 pb-2',
        steerable && 'pr-8',
        running && 'max-h-[max(26rem,100dvh-28rem)] overflow-y-auto',
      )}
    >
      {first > 0 && (
        <div className="my-1 flex">
          <Button variant="quiet" className="flex-1" onClick={() => setFirst(Math.max(0, first - EVENTS_AT_A_TIME))}>
            Show earlier activity
          </Button>
          {first > EVENTS_AT_A_TIME && (
            <Button variant="quiet" onClick={() => setFirst(0)}>
              Show all of it
            </Button>
          )}
        </div>
      )}
      <LazyBlocks from={first} to={recent} render={rows} className={clsx(steerable && '-mr-8 pr-8')} />
      {rows(recent)}
      {speech && <ModelText text={speech} />}
      {running && state.judging && (
        <Step
          tone="busy"
          text={<Sentence text={live[liveKey('verifier')] || 'Testing the work in fresh sandboxes'} />}
        />
      )}
      {branching && <BranchDialog {...branching} onClose={() => setBranching(null)} />}
    </Following>
  );
}
