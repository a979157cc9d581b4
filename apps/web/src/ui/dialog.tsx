'use client';

import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Button } from './button.tsx';
import { Failure } from './failure.tsx';

interface Props {
  title: string;
  text: string;
  confirm: string;
  request: { isPending: boolean; error: unknown };
  onConfirm: () => void;
  onClose: () => void;
  children?: ReactNode;
}

/** A question with one way forward. It is open for as long as it is rendered, and is a sheet on a phone. */
export function Dialog({ title, text, confirm, request, onConfirm, onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={onClose}
      className="mx-auto mt-auto w-full max-w-lg rounded-t-xl border bg-surface text-left text-ink shadow-2xl backdrop:bg-[#0008] sm:mb-auto sm:rounded-xl"
    >
      <form
        className="space-y-4 p-5"
        onSubmit={(event) => {
          event.preventDefault();
          onConfirm();
        }}
      >
        <div>
          <h2 id={titleId} className="text-[1rem] font-semibold">
            {title}
          </h2>
          <p className="mt-1 text-sm text-muted">{text}</p>
        </div>
        {children}
        <Failure error={request.error} />
        <div className="grid grid-cols-2 gap-2 sm:flex sm:justify-end">
          <Button size="large" onClick={() => dialog.current?.close()}>
            Go back
          </Button>
          <Button size="large" type="submit" variant="primary" busy={request.isPending}>
            {confirm}
          </Button>
        </div>
      </form>
    </dialog>
  );
}
