'use client';

import { useMutation } from '@tanstack/react-query';
import { describeIntact, describeUnchecked, NOTHING_VERIFIED, plural, withRound } from '@warrant/protocol';
import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { Notice } from '#ui/tone.tsx';

const MOST_SHOWN = 50;

export function ChainCheck(): ReactNode {
  const [found, setFound] = useState(NOTHING_VERIFIED);
  const check = useMutation({
    async mutationFn() {
      let total = NOTHING_VERIFIED;
      do {
        setFound(total);
        total = withRound(total, await client.audit.verify.query({ after: total.next ?? undefined }));
      } while (total.next);
      setFound(total);
    },
  });
  const { chains, redacted, unchecked, breaks } = found;
  return (
    <>
      <Button icon={ShieldCheck} busy={check.isPending} onClick={() => check.mutate()}>
        {check.isPending ? `${plural(chains, 'chain')} so far…` : 'Verify now'}
      </Button>
      <Failure error={check.error} />
      {breaks.length > 0 && (
        <Notice tone="bad">
          <p className="font-medium">The history is not intact.</p>
          {breaks.slice(0, MOST_SHOWN).map(({ message }) => (
            <p key={message}>{message}</p>
          ))}
          {breaks.length > MOST_SHOWN && <p>And {breaks.length - MOST_SHOWN} more, which the command line lists.</p>}
        </Notice>
      )}
      {check.isSuccess && breaks.length === 0 && (
        <Notice tone="good" icon={ShieldCheck}>
          {describeIntact(found)}
          {redacted > 0 && ` Recorded redactions account for the content of ${plural(redacted, 'event')}.`}
        </Notice>
      )}
      {check.isSuccess && unchecked > 0 && <Notice tone="warn">{describeUnchecked(unchecked)}</Notice>}
    </>
  );
}
