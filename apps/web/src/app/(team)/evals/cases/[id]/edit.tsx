'use client';

import { useMutation } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { useRefreshing } from '#client/refresh.ts';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { beyondFields } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';

export function EditAction(saved: { id: string; goal: string; humanMinutes: number | undefined }): ReactNode {
  const [open, setOpen] = useState(false);
  const [goal, setGoal] = useState(saved.goal);
  const [minutes, setMinutes] = useState(String(saved.humanMinutes ?? ''));
  const edit = useMutation(api.cases.edit.mutationOptions(useRefreshing(() => setOpen(false))));
  const humanMinutes = minutes.trim() ? Number(minutes.replace(/,(?=\d\d?$)/, '.')) || 0 : null;
  return (
    <>
      <Button needs="configure" icon={Pencil} onClick={() => setOpen(true)}>
        Edit…
      </Button>
      {open && (
        <Dialog
          title="Edit this case"
          text="A good goal tells the problem and the names that the tests use, and not the fix."
          confirm="Save"
          request={beyondFields(edit)}
          onConfirm={() => edit.mutate({ id: saved.id, goal, humanMinutes })}
          onClose={() => setOpen(false)}
        >
          <TextField
            label="Goal"
            rows={6}
            required
            value={goal}
            error={fieldError(edit.error, 'goal')}
            onChange={setGoal}
          />
          <TextField
            label="Minutes for a person"
            hint="Reports compute the time horizon from the cases that have this."
            inputMode="decimal"
            value={minutes}
            error={fieldError(edit.error, 'humanMinutes')}
            onChange={setMinutes}
          />
        </Dialog>
      )}
    </>
  );
}
