'use client';

import { type ReactNode, useEffect } from 'react';
import { Button } from './button.tsx';
import { Failure } from './failure.tsx';
import { Mark } from './tone.tsx';

interface Props {
  changed: boolean;
  request: { isPending: boolean; isSuccess: boolean; error: unknown };
}

/** The end of a long form. It stays in view while there is something to save. */
export function SaveBar({ changed, request: { isPending, isSuccess, error } }: Props): ReactNode {
  useEffect(() => {
    if (error) document.querySelector('form [role=alert]')?.scrollIntoView({ block: 'center' });
  }, [error]);
  useEffect(() => {
    const warn = (event: Event): void => event.preventDefault();
    if (changed) addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [changed]);

  if (!changed && !isSuccess && !error) return null;
  return (
    <div className="card sticky bottom-3 z-10 space-y-2 border-edge p-3 pl-4 shadow-lg">
      <Failure error={error} marked="Nothing was saved. See the marked fields." />
      <div className="flex items-center justify-between gap-3 text-sm">
        <p role="status" className="flex items-center gap-2">
          <Mark tone={changed ? 'neutral' : 'good'} />
          {changed ? 'Unsaved changes' : 'Saved'}
        </p>
        {changed && (
          <Button type="submit" variant="primary" busy={isPending}>
            Save
          </Button>
        )}
      </div>
    </div>
  );
}
