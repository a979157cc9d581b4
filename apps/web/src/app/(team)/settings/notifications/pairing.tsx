'use client';

import { useMutation } from '@tanstack/react-query';
import { QrCode } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { renderSVG } from 'uqr';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { Command } from '#ui/output.tsx';

/** Black on white with a wide margin in either theme, which is what cameras look for. */
const picture = (link: string): string => `data:image/svg+xml,${encodeURIComponent(renderSVG(link, { border: 4 }))}`;

export function Pairing(): ReactNode {
  const { data, error, isPending, mutate, reset } = useMutation(api.notifications.pair.mutationOptions());
  useEffect(() => {
    const expiry = data && setTimeout(reset, data.lifetimeMs);
    return () => clearTimeout(expiry);
  }, [data, reset]);

  return (
    <>
      {data && (
        <div className="flex items-center gap-4 max-sm:flex-col">
          <img src={picture(data.link)} alt="QR code of your sign-in link" className="size-52 rounded-md border" />
          <div className="w-full min-w-0 flex-1 space-y-2 text-sm">
            <p>
              It works once, within {data.lifetimeMs / 60_000} minutes, and signs in as you. Let nobody else scan it.
            </p>
            <Command text={data.link} />
          </div>
        </div>
      )}
      <Failure error={error} />
      <Button icon={QrCode} busy={isPending} onClick={() => mutate()}>
        {data ? 'Show a new code' : 'Show a QR code'}
      </Button>
    </>
  );
}
