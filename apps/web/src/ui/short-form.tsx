'use client';

import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { beyondFields, Failure } from './failure.tsx';
import { Mark } from './tone.tsx';

interface Request {
  isPending: boolean;
  isSuccess: boolean;
  error: unknown;
}

interface Props {
  /** The words on its button. */
  action: string;
  changed: boolean;
  request: Request;
  onSubmit: () => void;
  children: ReactNode;
}

/** A few fields with their own button, for a page that has several such forms. */
export function ShortForm({ action, changed, request, onSubmit, children }: Props): ReactNode {
  return (
    <form
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
      <Failure error={beyondFields(request).error} />
      <div className="flex items-center gap-3">
        <Button type="submit" busy={request.isPending} disabled={!changed}>
          {action}
        </Button>
        <p role="status" className="flex items-center gap-1.5 text-sm">
          {request.isSuccess && !changed && (
            <>
              <Mark tone="good" /> Saved
            </>
          )}
        </p>
      </div>
    </form>
  );
}
