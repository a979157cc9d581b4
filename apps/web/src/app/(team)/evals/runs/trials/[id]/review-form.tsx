'use client';

import { useMutation } from '@tanstack/react-query';
import type { ReviewBody, Trial } from '@warrant/protocol';
import { Check, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { useRefreshing } from '#client/refresh.ts';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { Only } from '#ui/roles.tsx';

export function ReviewForm({ trial: { task, review } }: { trial: Trial }): ReactNode {
  const [note, setNote] = useState('');
  const save = useMutation(api.evalRuns.review.mutationOptions(useRefreshing(() => setNote(''))));
  const judge = (verdict: ReviewBody['verdict']): void =>
    save.mutate({ id: task, verdict, note: note.trim() || undefined });
  return (
    <>
      <p role="status" className="text-sm whitespace-pre-line">
        {review
          ? `${review.by.name} found the work ${review.verdict}. ${review.note ?? ''}`
          : 'Nobody has reviewed it.'}
      </p>
      <Only right="approve">
        <TextField label="Note (optional)" rows={1} value={note} onChange={setNote} />
        <Failure error={save.error} />
        <div className="grid gap-2 sm:flex">
          <Button icon={Check} disabled={save.isPending} onClick={() => judge('right')}>
            The work is right
          </Button>
          <Button icon={X} disabled={save.isPending} onClick={() => judge('wrong')}>
            The work is wrong
          </Button>
        </div>
      </Only>
    </>
  );
}
