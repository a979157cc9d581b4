import { describeMoment } from '@warrant/protocol';
import { GitFork, ScanEye, Undo2 } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { Button, buttonStyle } from '#ui/button.tsx';
import { useCan } from '#ui/roles.tsx';
import type { Branching } from '../steering/branch-dialog.tsx';
import { useTakes, useTask } from '../task-context.ts';

const reveal = (element: HTMLElement | null): void => {
  element?.scrollIntoView({ block: 'nearest' });
};

interface Props {
  task: string;
  step: number;
  onChoose: (branching: Branching) => void;
}

/** The ways back to a finished step. Its button sits in the trace's margin, beside the step's last line. */
export function MomentMenu({ task, step, onChoose }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const steers = useCan('work');
  const branches = useTask().state.roadmap === null && steers;
  const rewinds = useTakes({ type: 'rewind', step }) && branches;
  const [verb, Icon] = rewinds ? ['Rewind or fork', Undo2] : branches ? ['Fork', GitFork] : ['Look', ScanEye];
  const label = `${verb} at ${describeMoment(step)}`;
  const choose = (type: Branching['type']): void => {
    setOpen(false);
    onChoose({ type, step });
  };
  if (!branches && step === 0) return null;
  return (
    <div className="relative">
      <button
        type="button"
        aria-label={label}
        title={label}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="absolute -top-8 -right-7 flex h-8 w-7 items-center justify-center rounded-md text-muted -outline-offset-2 group-hover/event:text-ink hover:bg-ink/6 aria-expanded:text-ink"
      >
        <Icon className="size-3.5" />
      </button>
      {open && (
        <div ref={reveal} className="flex flex-wrap items-center justify-end gap-2 py-1.5 text-xs text-muted">
          <span className="max-sm:hidden">{step === 0 ? 'Before the first step' : `After step ${step}`}</span>
          {step > 0 && (
            <Link
              href={`/tasks/${task}/context?step=${step}`}
              prefetch={false}
              className={buttonStyle({ size: 'small' })}
            >
              <ScanEye />
              What the model saw
            </Link>
          )}
          {rewinds && (
            <Button size="small" icon={Undo2} onClick={() => choose('rewind')}>
              Rewind to here
            </Button>
          )}
          {branches && (
            <Button size="small" icon={GitFork} onClick={() => choose('fork')}>
              Fork from here
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
