import { backingOf, currentPush, type DeliveryStage, deliveryStage, isReady, type TaskState } from '@warrant/protocol';
import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, buttonStyle } from '#ui/button.tsx';
import { DELIVERY_LOOKS } from '#ui/delivery-stage.tsx';
import { Failure } from '#ui/failure.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Badge } from '#ui/tone.tsx';
import { Banner } from '../lead/banner.tsx';
import { useSend, useTask } from '../task-context.ts';
import { DeliveryFacts, isWebAddress } from './delivery-facts.tsx';
import { PublishAction, useMayPublish } from './publish-action.tsx';

function NextPublish({ state, stage }: { state: TaskState; stage: DeliveryStage['id'] }): ReactNode {
  const ready = isReady(backingOf(state));
  if (stage === 'stopped') return <PublishAction label="Try again…" urged />;
  if (stage === 'behind')
    return <PublishAction label={ready ? 'Publish the update…' : 'Publish as a draft…'} urged={ready} />;
  if (stage === 'closed' || stage === 'unfollowed') return <PublishAction label="Follow again…" />;
  if (ready && state.delivery.pull?.draft && !state.submission.continues)
    return <PublishAction label="Mark as ready…" urged />;
  return !state.roadmap && !state.submission.continues && <PublishAction label="Rebase…" rebasing />;
}

/** Where the work stands on its way to being merged. It is absent until someone, or the policy, asks to publish. */
export function DeliveryPanel(): ReactNode {
  const { expected: state, redaction } = useTask();
  const mayPublish = useMayPublish();
  const unfollow = useSend();
  const stage = deliveryStage(state);
  if (stage.id === 'unpublished') return null;
  const { pull, pushes, merge, following, stalls, probe } = state.delivery;
  const doubted = merge && (merge.difference?.altered.length !== 0 || probe?.passed === false);
  return (
    <Banner
      name="Delivery"
      standing={{ ...DELIVERY_LOOKS[stage.id], label: stage.label, ...(doubted && { tone: 'warn' }) }}
      beside={pull?.draft && !merge && <Badge>draft</Badge>}
      text={
        <>
          <p>
            <Sentence text={stage.text} />
          </p>
          {merge && !currentPush(state) && (
            <p className="text-sm text-muted">The task has newer work, which was not published.</p>
          )}
          {stalls.map(({ cause, reason }) => (
            <p key={cause} className="text-sm font-medium text-ink">
              {reason}
            </p>
          ))}
          <Failure error={unfollow.error} />
        </>
      }
      actions={
        <>
          {mayPublish && <NextPublish state={state} stage={stage.id} />}
          {pull && isWebAddress(pull.url) && (
            <a href={pull.url} target="_blank" rel="noreferrer" className={buttonStyle()}>
              <ExternalLink /> Pull request #{pull.number}
            </a>
          )}
          {!redaction && ((following && !merge) || stage.id === 'delayed') && (
            <Button
              needs="work"
              variant="quiet"
              busy={unfollow.isPending}
              onClick={() => unfollow.mutate({ type: 'unfollow' })}
            >
              {stage.id === 'delayed' ? 'Stop trying' : 'Stop following'}
            </Button>
          )}
        </>
      }
    >
      {pushes.length > 0 && <DeliveryFacts delivery={state.delivery} />}
    </Banner>
  );
}
