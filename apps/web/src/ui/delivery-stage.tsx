import type { DeliveryStageId, DeliverySummary } from '@warrant/protocol';
import { BellOff, GitBranch, GitMerge, GitPullRequestArrow, GitPullRequestClosed, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge, type Tone } from './tone.tsx';

/** Each label is short enough for a row of a list. */
export const DELIVERY_LOOKS: Record<DeliveryStageId, { label: string; tone: Tone; icon?: LucideIcon }> = {
  unpublished: { label: 'Not published', tone: 'neutral' },
  publishing: { label: 'Publishing', tone: 'busy' },
  delayed: { label: 'Delivery delayed', tone: 'warn' },
  stopped: { label: 'Delivery stopped', tone: 'bad' },
  working: { label: 'Update coming', tone: 'busy' },
  behind: { label: 'Update not published', tone: 'warn' },
  pushed: { label: 'Pushed', tone: 'good', icon: GitBranch },
  ci_pending: { label: 'Waiting for CI', tone: 'busy' },
  ci_none: { label: 'Open', tone: 'neutral', icon: GitPullRequestArrow },
  ci_passed: { label: 'CI passed', tone: 'good' },
  ci_failed: { label: 'CI failed', tone: 'bad' },
  unfollowed: { label: 'Not followed', tone: 'neutral', icon: BellOff },
  closed: { label: 'Closed', tone: 'neutral', icon: GitPullRequestClosed },
  merged: { label: 'Merged', tone: 'good', icon: GitMerge },
};

export function DeliveryBadge({ stage, pull }: DeliverySummary): ReactNode {
  if (stage === 'unpublished') return null;
  const { label, tone, icon: Icon = pull ? GitPullRequestArrow : GitBranch } = DELIVERY_LOOKS[stage];
  return (
    <Badge tone={tone}>
      <Icon /> {pull ? `#${pull} · ${label}` : label}
    </Badge>
  );
}
