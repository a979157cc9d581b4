'use client';

import { inspect, type TaskEvent } from '@warrant/protocol';
import { History } from 'lucide-react';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useDeferredValue, useMemo, useState, useSyncExternalStore } from 'react';
import { addressOf } from '#ui/address.ts';
import { Button } from '#ui/button.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { PageTitle } from '#ui/section.tsx';
import { ContextView } from '../context/context-view.tsx';
import { Follower } from '../log/follower.ts';
import { EMPTY_LOG } from '../log/log.ts';
import { Notes } from '../notes.tsx';
import { Plan } from '../plan.tsx';
import { Part } from '../sidebar/part.tsx';
import { TaskContext } from '../task-context.ts';
import { Trace } from '../trace/trace.tsx';
import { Files } from './files.tsx';
import { type Frame, frameOf } from './frames.ts';
import { Stepper } from './stepper.tsx';

const VIEWS = { diff: 'Changes so far', step: 'This step', context: 'What the model saw' };
const NOTHING_TO_REFRESH = (): Promise<void> => Promise.resolve();

function Context({ events, step }: { events: TaskEvent[]; step: number }): ReactNode {
  const inspection = useMemo(() => inspect(events, step), [events, step]);
  return inspection && <ContextView inspection={inspection} />;
}

interface SceneProps {
  id: string;
  events: TaskEvent[];
  frame: Frame;
  view: string;
  onView: (view: string) => void;
}

function Scene({ id, events, frame, view, onView }: SceneProps): ReactNode {
  const { step, after: state, treeBefore } = frame;
  const task = useMemo(
    () => ({ id, state, expected: state, unread: [], fingerprint: '', redaction: null, refresh: NOTHING_TO_REFRESH }),
    [id, state],
  );
  return (
    <div className="grid grid-cols-1 items-start gap-8 lg:grid-cols-[minmax(0,1fr)_17rem]">
      <div className="space-y-3">
        <section aria-label="What happened">
          <TaskContext value={task}>
            <Trace key={step} log={{ ...EMPTY_LOG, events: frame.events }} past />
          </TaskContext>
        </section>
        <div className="flex flex-wrap gap-1 pt-3">
          {Object.entries(VIEWS).map(([name, label]) => (
            <Button
              key={name}
              variant="quiet"
              aria-pressed={name === view}
              className="aria-pressed:bg-ink/8 aria-pressed:text-ink max-sm:px-2 max-sm:text-xs"
              onClick={() => onView(name)}
            >
              {label}
            </Button>
          ))}
        </div>
        {view === 'diff' && (
          <Files id={id} from={state.project?.tree} to={state.tree} unchanged="No file had changed yet." />
        )}
        {view === 'step' && <Files id={id} from={treeBefore} to={state.tree} unchanged="This step changed no file." />}
        {view === 'context' && <Context events={events} step={step} />}
      </div>
      <aside aria-label="After this step" className="divide-y">
        <Part title="Plan">
          {state.plan.length > 0 ? <Plan steps={state.plan} /> : <p className="text-muted">There was none yet.</p>}
        </Part>
        <Part title="Notes">
          {state.notes.length > 0 ? <Notes notes={state.notes} /> : <p className="text-muted">There were none yet.</p>}
        </Part>
      </aside>
    </div>
  );
}

/** A past run, one step at a time. It only reads the log: nothing runs again. */
export function Replay({ id, title, children }: { id: string; title: string; children: ReactNode }): ReactNode {
  const [follower] = useState(() => new Follower(id));
  const { events, state } = useSyncExternalStore(follower.subscribe, follower.current, follower.current).log;
  const params = useSearchParams();
  const [asked, setAsked] = useState(Number(params.get('step')) || 0);
  const view = Object.keys(VIEWS).find((name) => name === params.get('view')) ?? 'diff';
  // A long log takes a moment to fold, which must not make the slider stick.
  const settled = useDeferredValue(asked);
  const frame = useMemo(() => frameOf(events, settled), [events, settled]);
  const show = (step: number, shown: string): void => {
    setAsked(step);
    history.replaceState(null, '', addressOf(location.pathname, { step: String(step), view: shown }));
  };
  const task = (
    <Link href={`/tasks/${id}`} className="link">
      {title}
    </Link>
  );
  return (
    <div className="space-y-4">
      <PageTitle title="Step by step" text={task} />
      {children}
      {!state && <Loading>Loading the task…</Loading>}
      {state && !frame && (
        <Empty icon={History} title="There is no step to replay" text="The model has not replied in this task." />
      )}
      {frame && (
        <>
          <Stepper frame={asked === settled ? frame : { ...frame, step: asked }} onStep={(step) => show(step, view)} />
          <Scene id={id} events={events} frame={frame} view={view} onView={(name) => show(frame.step, name)} />
        </>
      )}
    </div>
  );
}
