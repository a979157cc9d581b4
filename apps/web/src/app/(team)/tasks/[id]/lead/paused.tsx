import type { Pause } from '@warrant/protocol';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { Until } from '#ui/time.tsx';
import { useSend, useTask } from '../task-context.ts';
import { Banner } from './banner.tsx';
import { PhaseBadge } from './phase-badge.tsx';

export function Paused({ reason, until }: Pause): ReactNode {
  const { expected } = useTask();
  const send = useSend();
  return (
    <Banner
      standing={STANDINGS.paused}
      beside={<PhaseBadge />}
      text={
        <>
          <p>
            <Sentence text={reason} />
          </p>
          <p className="text-sm text-muted">
            {until ? (
              <>
                It tries again by itself <Until at={new Date(until)} />.
              </>
            ) : (
              'Its work is kept, and waiting uses none of its budget.'
            )}
          </p>
          <Failure error={send.error} />
        </>
      }
      actions={
        <Button
          needs="work"
          variant={until ? 'plain' : 'primary'}
          icon={Play}
          busy={send.isPending || expected.status !== 'paused'}
          onClick={() => send.mutate({ type: 'resume' })}
        >
          {until ? 'Try now' : 'Resume'}
        </Button>
      }
    />
  );
}
