'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { can, type CatalogueOverride } from '@warrant/protocol';
import { Plus } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Entries } from '#ui/entries.tsx';
import { Failure } from '#ui/failure.tsx';
import { Section } from '#ui/section.tsx';
import { OverrideDialog, without } from './override-dialog.tsx';

const describe = ({ like, window, output, images, tools, efforts }: CatalogueOverride): string =>
  [
    like && `same as ${like}`,
    window && `window of ${window.toLocaleString('en')}`,
    output && `output of ${output.toLocaleString('en')}`,
    images !== undefined && (images ? 'sees images' : 'no images'),
    tools !== undefined && (tools ? 'calls tools' : 'no tools'),
    efforts && `reasoning: ${efforts.join(', ') || 'no levels'}`,
  ]
    .filter(Boolean)
    .join(' · ');

export function Overrides(): ReactNode {
  const queries = useQueryClient();
  const mayChange = can(useViewer(), 'configure');
  const { data: catalogue, error } = useQuery(api.models.overrides.queryOptions());
  /** The name of the override in the dialog; empty for a new one. */
  const [open, setOpen] = useState<string | null>(null);
  const close = (): void => {
    setOpen(null);
    void queries.invalidateQueries(api.models.overrides.queryFilter());
    void queries.invalidateQueries(api.providers.list.queryFilter());
  };
  const remove = useMutation(api.models.setOverrides.mutationOptions({ onSuccess: close }));
  const failure = error ?? remove.error;
  return (
    <Section
      title="Catalogue overrides"
      text={
        <>
          For a model that the catalogue lacks or has wrong. Prices are under{' '}
          <Link href="/settings/limits" className="link">
            Limits
          </Link>
          .
        </>
      }
    >
      <Failure error={failure} />
      <Entries>
        {Object.entries(catalogue ?? {}).map(([name, override]) => (
          <li key={name} className="flex gap-x-4 gap-y-2 p-3 text-sm max-sm:flex-col sm:items-center">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-mono font-medium">{name}</p>
              <p className="mt-0.5 text-muted">{describe(override)}</p>
            </div>
            {mayChange && (
              <div className="flex gap-1">
                <Button aria-label={`Edit ${name}`} onClick={() => setOpen(name)}>
                  Edit
                </Button>
                <Button
                  variant="quiet"
                  aria-label={`Remove ${name}`}
                  disabled={remove.isPending}
                  onClick={() => remove.mutate({ catalogue: without(catalogue ?? {}, name) })}
                >
                  Remove
                </Button>
              </div>
            )}
          </li>
        ))}
      </Entries>
      {mayChange && (
        <Button icon={Plus} disabled={!catalogue} onClick={() => setOpen('')}>
          Add an override
        </Button>
      )}
      {catalogue && open !== null && <OverrideDialog catalogue={catalogue} old={open} onClose={close} />}
    </Section>
  );
}
