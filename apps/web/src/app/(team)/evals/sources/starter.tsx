'use client';

import { useMutation } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { suitePage } from '../links.ts';

export function StarterAction(): ReactNode {
  const router = useRouter();
  const add = useMutation(
    api.cases.addStarter.mutationOptions({
      onSuccess({ suite }) {
        router.push(suitePage(suite));
        router.refresh();
      },
    }),
  );
  return (
    <>
      <Button variant="primary" icon={Plus} busy={add.isPending || add.isSuccess} onClick={() => add.mutate()}>
        Add the starter suite
      </Button>
      <Failure error={add.error} />
    </>
  );
}
