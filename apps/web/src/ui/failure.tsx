import type { ReactNode } from 'react';
import { errorMessage, wrongFields } from '#client/errors.ts';
import { Notice } from './tone.tsx';

interface Request {
  isPending: boolean;
  error: unknown;
}

/** A request's error, unless it is shown beside the fields that it names. */
export const beyondFields = ({ isPending, error }: Request): Request => ({
  isPending,
  error: wrongFields(error).some(Boolean) ? null : error,
});

/** `marked` is said instead where the error is already shown beside the fields that it names. */
export function Failure({ error, marked }: { error: unknown; marked?: string }): ReactNode {
  if (!error) return null;
  return <Notice tone="bad">{marked && wrongFields(error).some(Boolean) ? marked : errorMessage(error)}</Notice>;
}
