import {
  type EventOf,
  type Evidence,
  FAULT_WORDS,
  isDeliveryEvent,
  TAKEOVERS,
  type TaskEvent,
} from '@warrant/protocol';
import { Bell, Box, Brain, FlaskConical, LifeBuoy, Play, RotateCw, ScanSearch, ShieldHalf, User } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { Markdown } from '#ui/markdown.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { ENVIRONMENT_WORKS, STANDINGS } from '#ui/standing.tsx';
import { duration } from '#ui/time.tsx';
import { PredicateRow } from '../evidence/proof.tsx';
import { RequestStep } from './approval-steps.tsx';
import { CompactionStep, RulesStep } from './context-steps.tsx';
import { DeliveryStep } from './delivery-step.tsx';
import { HookStep } from './hook-step.tsx';
import { InputStep } from './input-step.tsx';
import { Message } from './message.tsx';
import { FallbackStep, RungStep } from './model-steps.tsx';
import { NetworkStep } from './network-step.tsx';
import { WarningStep } from './project-steps.tsx';
import { RoadmapStep } from './roadmap-step.tsx';
import { Step } from './step.tsx';
import { RestoreDivider } from './turning-points.tsx';

export function ModelText({ text }: { text: string }): ReactNode {
  return <Markdown text={text} className="px-2 pt-3 pb-1" />;
}

function refusalStep({ verdict, predicates }: Evidence): ReactNode {
  if (verdict !== 'rejected') return null;
  const refuted = predicates.filter(({ status }) => status === 'refuted');
  return (
    <Step icon={STANDINGS.rejected.icon} tone="bad" text="Warrant refused the work" open>
      <div className="card divide-y">
        {refuted.map((predicate) => (
          <PredicateRow key={predicate.id} predicate={predicate} />
        ))}
      </div>
    </Step>
  );
}

const NOTICES: Record<EventOf<'notice.given'>['topic'], string> = {
  silence: 'Reminded the agent to act or finish',
  budget: 'Told the agent that its budget is running out',
  sandbox: 'Told the agent about its sandbox',
  services: 'Told the agent about its services',
  baseline: 'Told the agent what already fails',
  stuck: 'Warned the agent that it is going in circles',
};

/** An event that needs no other to be understood. Those that the trace shows through another give nothing. */
export const EventStep = memo(function EventStep({ event }: { event: TaskEvent }): ReactNode {
  switch (event.type) {
    case 'task.created':
      if (event.submission.change?.untitled)
        return (
          <Step icon={User} text={`${event.by.name} asked for a check of`} subject={event.submission.change.head} />
        );
      return event.submission.mode === 'environment' ? (
        <Step icon={User} text={`${event.by.name} asked to test the environment`} />
      ) : (
        <Message
          name={event.by.name}
          at={event.at}
          text={event.submission.goal}
          attachments={event.submission.attachments}
        />
      );
    case 'input.received':
      return <InputStep {...event} />;
    case 'task.started':
      return event.after && <Step icon={LifeBuoy} text={TAKEOVERS[event.after]} />;
    case 'task.paused':
      return <Step icon={STANDINGS.paused.icon} tone="warn" text={<Sentence text={`Paused: ${event.reason}`} />} />;
    case 'task.restored':
      return <RestoreDivider {...event} />;
    case 'attempt.started':
      return (
        <Step
          icon={Play}
          text={event.model.replay ? 'The recording began' : `The agent began, with the model ${event.model.name}`}
        />
      );
    case 'policy.changed':
      return <Step icon={ShieldHalf} text="The team's or the repository's rules changed, and apply from here on" />;
    case 'warning.raised':
      return <WarningStep text={event.text} />;
    case 'hook.finished':
      return <HookStep run={event.run} />;
    case 'network.used':
      return <NetworkStep {...event} />;
    case 'sandbox.opened':
      return (
        <Step
          icon={Box}
          text={event.replaced ? 'Opened a new sandbox with the saved work' : `Opened a ${event.driver} sandbox`}
        />
      );
    case 'model.replied':
      return (
        <>
          {event.reply.reasoning && (
            <Step icon={Brain} text="Thought" aside={duration(event.reply.durationMs)}>
              <Markdown text={event.reply.reasoning} className="text-muted" />
            </Step>
          )}
          {event.reply.text.trim() && <ModelText text={event.reply.text} />}
        </>
      );
    case 'rules.loaded':
      return <RulesStep {...event} />;
    case 'context.compacted':
      return <CompactionStep {...event} />;
    case 'model.switched':
      return <FallbackStep {...event} />;
    case 'provider.probed':
      return <RungStep {...event.rung} />;
    case 'commit.mined':
      return <Step icon={ScanSearch} text={`${event.mined.case ? 'Kept' : 'Dropped'} ${event.mined.subject}`} />;
    case 'model.retrying':
      return (
        <Step
          icon={RotateCw}
          tone="warn"
          text={<Sentence text={event.reason} />}
          aside={`retry in ${duration(event.waitMs)}`}
        />
      );
    case 'notice.given':
      return (
        <Step icon={Bell} text={NOTICES[event.topic]}>
          <p>{event.text}</p>
        </Step>
      );
    case 'verification.finished':
      return refusalStep(event.evidence);
    case 'roadmap.proposed':
    case 'feature.started':
    case 'feature.done':
    case 'feature.failed':
    case 'roadmap.closed':
    case 'roadmap.reopened':
      return <RoadmapStep event={event} />;
    case 'fault.injected':
      return <Step icon={FlaskConical} tone="warn" text={`The trial injected ${FAULT_WORDS[event.fault]}`} />;
    case 'trial.graded':
      return (
        <Step icon={FlaskConical} text={`By the hidden tests it is ${event.tests.verdict}`}>
          <Sentence text={event.tests.reason} />
        </Step>
      );
    case 'proof.extended':
      return <Step icon={ScanSearch} text="Tried more hunks for the proof map" />;
    case 'approval.requested':
      return <RequestStep {...event.approval} />;
    case 'task.ended': {
      const works = event.cause === 'environment' && event.outcome === 'answered';
      const { icon, tone, label } = works ? ENVIRONMENT_WORKS : STANDINGS[event.outcome];
      return (
        <Step icon={icon} tone={tone} text={<span className="font-medium text-ink">{label}</span>}>
          <Sentence text={event.reason} />
        </Step>
      );
    }
    default:
      return isDeliveryEvent(event) && <DeliveryStep event={event} />;
  }
});
