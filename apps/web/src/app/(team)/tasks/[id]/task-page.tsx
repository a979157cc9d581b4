'use client';

import { useQuery } from '@tanstack/react-query';
import { isCheck, type TaskState, withEntry } from '@warrant/protocol';
import { WifiOff } from 'lucide-react';
import { type ReactNode, useMemo, useState, useSyncExternalStore } from 'react';
import { api } from '#client/api.tsx';
import { Loading } from '#ui/empty.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Notice } from '#ui/tone.tsx';
import { FeatureBoard } from './board/board.tsx';
import { DeliveryPanel } from './delivery/delivery-panel.tsx';
import { EnvironmentFacts } from './environment-test.tsx';
import { Heading, Title } from './heading.tsx';
import { Lead } from './lead/lead.tsx';
import { Follower } from './log/follower.ts';
import type { Log } from './log/log.ts';
import { Panels } from './panels.tsx';
import { Discussion } from './people/discussion.tsx';
import { RedactionNotice } from './redaction.tsx';
import { Sidebar } from './sidebar/sidebar.tsx';
import { MessageBox } from './steering/message-box.tsx';
import { type Task, TaskContext } from './task-context.ts';
import { Trace } from './trace/trace.tsx';
import { TrialNotice } from './trial-notice.tsx';

type LoadedProps = Omit<Task, 'unread' | 'expected'> & { log: Log; state: TaskState };

function Loaded({ id, state, fingerprint, redaction, refresh, log }: LoadedProps): ReactNode {
  const inbox = useQuery(
    api.tasks.unread.queryOptions({ id, after: state.inboxRead }, { placeholderData: (last) => last }),
  ).data;
  const task = useMemo(() => {
    const unread = inbox?.filter(({ number }) => number > state.inboxRead) ?? [];
    return { id, state, unread, expected: unread.reduce(withEntry, state), fingerprint, redaction, refresh };
  }, [id, state, inbox, fingerprint, redaction, refresh]);

  return (
    <TaskContext value={task}>
      <Heading />
      {redaction && <RedactionNotice {...redaction} />}
      <TrialNotice />
      <Lead log={log} />
      <DeliveryPanel />
      {[...new Set([...(state.project?.change ? state.project.warnings : []), ...state.warnings])].map((warning) => (
        <Notice key={warning} tone="warn">
          <Sentence text={warning} />
        </Notice>
      ))}
      <div className="grid grid-cols-1 items-start gap-x-8 gap-y-8 lg:grid-cols-[minmax(0,1fr)_17rem]">
        {state.submission.mode === 'environment' ? (
          <>
            <Trace log={log} />
            <EnvironmentFacts />
          </>
        ) : (
          <>
            <div className="space-y-6">
              <FeatureBoard />
              <Panels log={log} />
              {!redaction && !isCheck(state.submission) && !state.submission.trial && <MessageBox />}
              {!redaction && <Discussion log={log} />}
            </div>
            <Sidebar />
          </>
        )}
      </div>
    </TaskContext>
  );
}

export function TaskPage({
  id,
  title,
  ...known
}: Pick<Task, 'id' | 'fingerprint' | 'redaction'> & { title: string }): ReactNode {
  const [follower] = useState(() => new Follower(id));
  const { log, reconnecting, outage } = useSyncExternalStore(follower.subscribe, follower.current, follower.current);
  return (
    <div className="space-y-5">
      {reconnecting && (
        <div className="fixed inset-x-4 top-2 z-40 mx-auto max-w-fit rounded-md bg-surface shadow-lg">
          <Notice tone="warn" icon={WifiOff}>
            {outage ?? 'Reconnecting… Nothing will be missed.'}
          </Notice>
        </div>
      )}
      {log.state ? (
        <Loaded id={id} log={log} state={log.state} {...known} refresh={follower.refresh} />
      ) : (
        <>
          <Title>{title}</Title>
          <Loading>Loading the task…</Loading>
        </>
      )}
    </div>
  );
}
