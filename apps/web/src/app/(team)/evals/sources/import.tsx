'use client';

import { describeSize, plural } from '@warrant/protocol';
import { useMutation } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Entries, Entry } from '#ui/entries.tsx';
import { beyondFields } from '#ui/failure.tsx';
import { Field, TextField } from '#ui/field.tsx';
import { Notice } from '#ui/tone.tsx';
import { suitePage } from '../links.ts';

/** As base64, this stays under the server's limit on a body. */
const MOST_BYTES = 5_500_000;
const MOST_SHOWN = 50;
const PICKER =
  'block w-full text-sm text-muted file:mr-3 file:rounded-md file:border file:bg-surface file:px-3 file:py-1.5 file:font-medium file:text-ink';

function encode(file: File): Promise<{ path: string; base64: string }> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener('error', () => reject(new Error(`${file.name} could not be read.`)));
    reader.addEventListener('load', () => {
      const url = typeof reader.result === 'string' ? reader.result : '';
      resolve({ path: file.webkitRelativePath || file.name, base64: url.split(',')[1] ?? '' });
    });
    reader.readAsDataURL(file);
  });
}

export function ImportAction(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={Upload} onClick={() => setOpen(true)}>
        Import…
      </Button>
      {open && <ImportDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const router = useRouter();
  const [suite, setSuite] = useState('');
  const [picked, setPicked] = useState<Record<'files' | 'folder', File[]>>({ files: [], folder: [] });
  const [unsent, setUnsent] = useState<string>();
  const send = useMutation(
    api.cases.import.mutationOptions({
      onSuccess({ suite: name, dropped }) {
        if (dropped.length === 0) router.push(suitePage(name));
        router.refresh();
      },
    }),
  );

  async function submit(): Promise<void> {
    const files = [...picked.files, ...picked.folder].filter(
      ({ webkitRelativePath }) => !webkitRelativePath.includes('/.git/'),
    );
    const size = files.reduce((sum, file) => sum + file.size, 0);
    if (files.length === 0) throw new Error('Choose a file or a folder.');
    if (size > MOST_BYTES)
      throw new Error(
        `That is ${describeSize(size)}, too much for this page. The command warrant eval import takes any size.`,
      );
    setUnsent(undefined);
    send.mutate({ suite: suite.trim() || undefined, files: await Promise.all(files.map(encode)) });
  }

  const { data } = send;
  if (data && data.dropped.length > 0) {
    return (
      <Dialog
        key="result"
        title={`Imported ${plural(data.cases.length, 'case')}`}
        text={`${data.dropped.length} could not be imported.`}
        confirm="Open the suite"
        request={{ isPending: false, error: null }}
        onConfirm={() => router.push(suitePage(data.suite))}
        onClose={onClose}
      >
        <Entries>
          {data.dropped.slice(0, MOST_SHOWN).map(({ name, reason }, index) => (
            <Entry key={index} title={name} text={reason} />
          ))}
        </Entries>
      </Dialog>
    );
  }
  const problem = unsent ?? fieldError(send.error, 'files');
  return (
    <Dialog
      title="Import cases"
      text="A case replaces the one of its name in the suite."
      confirm="Import"
      request={beyondFields({ error: send.error, isPending: send.isPending || send.isSuccess })}
      onConfirm={() => void submit().catch((error: Error) => setUnsent(error.message))}
      onClose={onClose}
    >
      <Field label="Files" hint="SWE-bench instances as JSON, JSON Lines or Parquet, or Warrant's own cases.">
        {(control) => (
          <input
            {...control}
            type="file"
            multiple
            className={PICKER}
            onChange={({ target }) => setPicked({ ...picked, files: [...(target.files ?? [])] })}
          />
        )}
      </Field>
      <Field label="Or a folder" hint="A Harbor task, or a folder of them.">
        {(control) => (
          <input
            {...control}
            type="file"
            ref={(input) => input?.setAttribute('webkitdirectory', '')}
            className={PICKER}
            onChange={({ target }) => setPicked({ ...picked, folder: [...(target.files ?? [])] })}
          />
        )}
      </Field>
      <TextField
        label="Suite"
        placeholder="The file's or the folder's name"
        value={suite}
        error={fieldError(send.error, 'suite')}
        onChange={setSuite}
      />
      {problem && <Notice tone="bad">{problem}</Notice>}
    </Dialog>
  );
}
