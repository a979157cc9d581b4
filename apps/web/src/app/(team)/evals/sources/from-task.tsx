'use client';

import { useMutation } from '@tanstack/react-query';
import { FlaskConical } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { miningPage } from '../links.ts';

export function MakeCaseAction({ task }: { task: string }): ReactNode {
  const router = useRouter();
  const make = useMutation(api.cases.fromTask.mutationOptions({ onSuccess: ({ id }) => router.push(miningPage(id)) }));
  return (
    <>
      <Button
        needs="configure"
        icon={FlaskConical}
        aria-label="Make an eval case"
        busy={make.isPending || make.isSuccess}
        onClick={() => make.mutate({ id: task })}
      >
        <span className="max-sm:hidden">Make an eval case</span>
      </Button>
      <Failure error={make.error} />
    </>
  );
}
