'use client';

import { ChevronRight } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from 'react';
import { wrongFields } from '#client/errors.ts';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';

interface Props extends Pick<ComponentProps<'form'>, 'onPaste' | 'onDragOver' | 'onDrop' | 'children'> {
  noun: 'task' | 'project' | 'check';
  request: { isPending: boolean; isSuccess: boolean; error: unknown };
  onStart: () => void;
  /** Matches the fields among its children. A mistake in any other unfolds `more`. */
  alwaysShown: RegExp;
  more: { summary: string; open: boolean; fields: ReactNode };
  besideButton?: ReactNode;
}

/** A form that starts work: a few fields, the rest folded away, and one button. */
export function StartForm({
  noun,
  request,
  onStart,
  alwaysShown,
  more,
  besideButton,
  children,
  ...handlers
}: Props): ReactNode {
  const { error } = request;
  const busy = request.isPending || request.isSuccess;
  const form = useRef<HTMLFormElement>(null);
  const [open, setOpen] = useState(more.open);
  const [lastError, setLastError] = useState(error);
  if (error !== lastError) {
    setLastError(error);
    if (wrongFields(error).some((field) => !alwaysShown.test(field))) setOpen(true);
  }
  useEffect(() => {
    if (error) form.current?.querySelector('[role=alert]')?.scrollIntoView({ block: 'center' });
  }, [error]);

  return (
    <form
      {...handlers}
      ref={form}
      noValidate
      className="space-y-6"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) onStart();
      }}
      onKeyDown={(event) => {
        if (event.key === 'Enter' && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
      }}
    >
      {children}
      <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)} className="card group">
        <summary className="flex list-none items-center gap-2 px-4 py-3 text-sm">
          <ChevronRight className="size-3.5 text-muted transition-transform group-open:rotate-90" />
          <span className="shrink-0 font-medium">More options</span>
          <span className="truncate text-muted">{more.summary}</span>
        </summary>
        {more.fields}
      </details>
      <Failure error={error} marked={`The ${noun} was not submitted. See the fields marked above.`} />
      <div className="flex flex-wrap justify-between gap-3">
        <Button type="submit" variant="primary" size="large" className="max-sm:w-full" busy={busy}>
          Start {noun}
        </Button>
        {besideButton}
      </div>
    </form>
  );
}
