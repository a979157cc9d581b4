'use client';

import {
  type ApprovalSubject,
  type ApprovalSummary,
  can,
  plural,
  STALL_MINUTES,
  type TaskSummary,
} from '@warrant/protocol';
import clsx from 'clsx';
import { GitFork, Hourglass, RotateCw } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useViewer } from '#client/api.tsx';
import type { PlacedTask } from '#server/places.ts';
import { buttonStyle } from '#ui/button.tsx';
import { DeliveryBadge } from '#ui/delivery-stage.tsx';
import { revealed } from '#ui/exact.tsx';
import { describePlace } from '#ui/place.ts';
import { repoName } from '#ui/repo-name.ts';
import { Sentence } from '#ui/sentence.tsx';
import { ENVIRONMENT_WORKS, ReplayBadge, type Standing, STANDINGS } from '#ui/standing.tsx';
import { Ago } from '#ui/time.tsx';
import { Badge, Mark, TEXT } from '#ui/tone.tsx';
import { LinkProgress } from './links.tsx';

interface RowProps {
  id: string;
  title: string;
  standing: Standing;
  detail: ReactNode;
  at: string;
  badges?: ReactNode;
  ended?: boolean;
}

export function Row({ id, title, standing, detail, at, badges, ended }: RowProps): ReactNode {
  const mayWork = can(useViewer(), 'work');
  return (
    <li data-row className="group/row relative">
      <Link href={`/tasks/${id}`} prefetch={false} className="flex gap-3 px-4 py-3 -outline-offset-2 hover:bg-ink/3">
        <Mark tone={standing.tone} icon={standing.icon} className="mt-[3px]" />
        <div className="min-w-0 flex-1 gap-6 sm:flex">
          <div className="min-w-0 flex-1">
            <div className="flex items-center gap-x-2 gap-y-1 max-sm:flex-wrap">
              <span className="line-clamp-2 font-medium sm:line-clamp-1">{title}</span>
              {badges}
            </div>
            <p className="mt-0.5 line-clamp-2 text-sm text-muted sm:line-clamp-1">{detail}</p>
          </div>
          <div className="mt-0.5 flex shrink-0 gap-x-2 gap-y-0.5 text-sm sm:flex-col sm:items-end">
            <span className={clsx('font-medium', TEXT[standing.tone])}>{standing.label}</span>
            <span className="text-muted">
              <Ago at={at} />
            </span>
          </div>
        </div>
        <LinkProgress />
      </Link>
      {ended && mayWork && (
        <Link
          href={`/tasks/new?from=${id}`}
          prefetch={false}
          className={clsx(
            buttonStyle({ size: 'small' }),
            'absolute top-1/2 right-32 -translate-y-1/2 opacity-0 group-focus-within/row:opacity-100 group-hover/row:opacity-100 max-sm:hidden pointer-coarse:hidden',
          )}
        >
          <RotateCw /> Run again
        </Link>
      )}
    </li>
  );
}

export function taskRow(task: TaskSummary & Partial<Pick<PlacedTask, 'place'>>): ReactNode {
  const progress = task.status === 'running' && task.steps > 0 ? plural(task.steps, 'step') : null;
  // Only a test of the environment, or a mining of cases, is answered without a step of the model.
  const works = task.outcome === 'answered' && task.steps === 0;
  const settled = task.outcome === 'verified' || (task.outcome === 'answered' && !works);
  const reason = settled ? null : task.reason?.replaceAll('`', '');
  const place = task.place && describePlace(task.place);
  return (
    <Row
      key={task.id}
      id={task.id}
      title={task.title}
      standing={works ? { ...ENVIRONMENT_WORKS, label: 'Done' } : STANDINGS[task.outcome ?? task.status]}
      detail={[repoName(task.repo), task.submitter, progress, place, reason].filter(Boolean).join(' · ')}
      at={task.updatedAt}
      ended={task.status === 'ended'}
      badges={
        <>
          {task.delivery && <DeliveryBadge {...task.delivery} />}
          {task.replay && <ReplayBadge />}
          {task.forkOf && (
            <Badge>
              <GitFork /> Fork
            </Badge>
          )}
          {task.priority !== 'normal' && <Badge>{task.priority === 'high' ? 'High' : 'Low'} priority</Badge>}
          {task.acceptedBy && <Badge>accepted by {task.acceptedBy}</Badge>}
        </>
      }
    />
  );
}

const STALLED: Standing = { label: 'Stalled', tone: 'warn', icon: Hourglass };

export function stalledRow({ id, title, status, updatedAt }: TaskSummary): ReactNode {
  const detail = `${status === 'queued' ? 'Queued' : 'Running but silent'} for over ${STALL_MINUTES} minutes`;
  return <Row key={id} id={id} title={title} standing={STALLED} detail={detail} at={updatedAt} />;
}

const NEEDS: Partial<Record<ApprovalSubject['type'], string>> = {
  question: 'Needs an answer',
  retry: 'Needs a decision',
  feature: 'Needs a decision',
};

/** A command's own backticks are part of what it does, so they are not taken for quotes. */
function whatIsAsked({ intent, subject }: Pick<ApprovalSummary, 'intent' | 'subject'>): ReactNode {
  const line = revealed(intent).replaceAll('\n', ' ');
  return 'action' in subject && subject.action.includes('`') ? line : <Sentence text={line} />;
}

export const approvalRow = ({ id, task, taskTitle, intent, subject, createdAt }: ApprovalSummary): ReactNode => (
  <Row
    key={id}
    id={task}
    title={taskTitle}
    standing={{ ...STANDINGS.waiting, label: NEEDS[subject.type] ?? STANDINGS.waiting.label }}
    detail={whatIsAsked({ intent, subject })}
    at={createdAt}
  />
);

export function Group({ title, rows }: { title: string; rows: ReactNode[] }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2 className="mb-2 text-sm font-medium text-muted">{title}</h2>
      <ul className="card divide-y overflow-hidden">{rows}</ul>
    </section>
  );
}
