'use client';

import type { ReactNode } from 'react';
import { fieldError } from '#client/errors.ts';
import { Checkbox } from '#ui/choices.tsx';
import { ChecksField } from '#ui/contract-fields.tsx';
import { Rows, TextField } from '#ui/field.tsx';
import { Pair } from '#ui/rules-fields.tsx';
import type { ServiceDraft, SettingsDraft, SuiteDraft } from '../draft.ts';

interface Props {
  value: SettingsDraft;
  onChange: (value: SettingsDraft) => void;
  error: unknown;
}

interface Words {
  label: string;
  placeholder: string;
  hint?: string;
}

const TEXTS = {
  setup: {
    label: 'Setup command',
    placeholder: 'Detected from the lock files',
    hint: 'Installs dependencies. It can reach the package registries and the allowed hosts.',
  },
  prepare: {
    label: 'Prepare command',
    placeholder: 'npm run build',
    hint: 'Generates or builds. It runs on every tested tree, with no network.',
  },
  migrate: {
    label: 'Migrate command',
    placeholder: 'npm run db:migrate',
    hint: 'Applies migrations, if the prepare command does not.',
  },
  image: { label: 'Docker image', placeholder: "Warrant's own", hint: 'It needs /bin/sh. bubblewrap ignores it.' },
  smoke: {
    label: 'Smoke test',
    placeholder: 'npm run smoke',
    hint: 'Starts the application and exercises it. It must pass.',
  },
} satisfies Record<string, Words>;

const SERVICE: Record<keyof ServiceDraft, Words> = {
  name: { label: 'Service name', placeholder: 'mail' },
  ready: { label: 'Ready when this succeeds', placeholder: 'curl -fs localhost:8025' },
  command: { label: 'Command that runs it', placeholder: 'mailpit' },
  image: { label: 'Or its Docker image', placeholder: 'axllent/mailpit' },
  env: { label: 'Its variables', placeholder: 'NAME=value' },
};

const SUITE: Record<keyof SuiteDraft, Words> = {
  command: { label: 'Test command', placeholder: 'npm test' },
  name: { label: 'Suite name', placeholder: 'Optional' },
  cwd: { label: 'Folder', placeholder: 'The root' },
  paths: { label: 'Run when these paths change', placeholder: 'Any path' },
  ci: {
    label: 'Leave it to this CI job',
    placeholder: 'It runs here',
    hint: 'For a slow suite. The verdict then waits for that job, on a draft.',
  },
};

function Text({ name, value, onChange, error }: Props & { name: keyof typeof TEXTS }): ReactNode {
  return (
    <TextField
      {...TEXTS[name]}
      rows={1}
      code
      value={value[name]}
      onChange={(text) => onChange({ ...value, [name]: text })}
      error={fieldError(error, `settings.${name}`)}
    />
  );
}

function entryOf(words: Record<string, Words>) {
  return <Row extends Record<string, string>>(row: Row, change: (row: Row) => void, name: string): ReactNode => (
    <div role="group" aria-label={name} className="rounded-md border bg-canvas p-3">
      <Pair>
        {Object.entries(words).map(([key, each]) => (
          <TextField
            key={key}
            {...each}
            rows={1}
            code
            value={row[key] ?? ''}
            onChange={(text) => change({ ...row, [key]: text })}
          />
        ))}
      </Pair>
    </div>
  );
}

export function EnvironmentFields(props: Props): ReactNode {
  const { value, onChange, error } = props;
  return (
    <>
      <Text name="setup" {...props} />
      <Pair>
        <Text name="prepare" {...props} />
        <Text name="migrate" {...props} />
      </Pair>
      <TextField
        label="Variables"
        placeholder="NODE_ENV=test"
        hint="One to a line. The whole team can read these, so keep tokens under Secrets."
        rows={2}
        code
        value={value.env}
        onChange={(env) => onChange({ ...value, env })}
        error={
          fieldError(error, 'settings.env') && 'Write each line as NAME=value, with letters, digits and _ in the name.'
        }
      />
      <Text name="image" {...props} />
    </>
  );
}

export function ServiceFields({ value, onChange, error }: Props): ReactNode {
  return (
    <>
      <div className="grid grid-cols-2 gap-4">
        <Checkbox
          label="Postgres"
          hint="Sets DATABASE_URL"
          value={value.postgres}
          onChange={(postgres) => onChange({ ...value, postgres })}
        />
        <Checkbox
          label="Redis"
          hint="Sets REDIS_URL"
          value={value.redis}
          onChange={(redis) => onChange({ ...value, redis })}
        />
      </div>
      <Rows
        label="Other services"
        noun="service"
        rows={value.services}
        blank={{ name: '', command: '', image: '', ready: '', env: '' }}
        onChange={(services) => onChange({ ...value, services })}
        error={
          fieldError(error, 'settings.services') &&
          'Each needs a name of letters, digits and dashes, a check that it is ready, and a command or an image but not both. There can be ten in all.'
        }
      >
        {entryOf(SERVICE)}
      </Rows>
    </>
  );
}

export function TestFields(props: Props): ReactNode {
  const { value, onChange, error } = props;
  return (
    <>
      <Rows
        label="Suites"
        noun="suite"
        hint="With none, they are found from the repository's files."
        rows={value.suites}
        blank={{ name: '', command: '', cwd: '', paths: '' }}
        onChange={(suites) => onChange({ ...value, suites })}
        error={fieldError(error, 'settings.test') && 'Each suite needs a command, of at most 4,000 characters.'}
      >
        {entryOf(SUITE)}
      </Rows>
      <ChecksField
        value={value.checks}
        onChange={(checks) => onChange({ ...value, checks })}
        error={fieldError(error, 'settings.checks')}
      />
      <Text name="smoke" {...props} />
    </>
  );
}

const START: Record<keyof SettingsDraft['start'], Words> = {
  command: { label: 'Start command', placeholder: 'npm start', hint: 'It stays in the foreground, and gets PORT.' },
  port: { label: 'Port', placeholder: '3000' },
  ready: { label: 'Ready when', placeholder: 'The port is open', hint: 'A path such as /health, or a command.' },
};

export function ApplicationFields({ value, onChange, error }: Props): ReactNode {
  const field = (name: keyof typeof START): ReactNode => (
    <TextField
      {...START[name]}
      rows={1}
      code
      value={value.start[name]}
      onChange={(text) => onChange({ ...value, start: { ...value.start, [name]: text } })}
      error={fieldError(error, `settings.start.${name}`)}
    />
  );
  return (
    <>
      {field('command')}
      <Pair>
        {field('port')}
        {field('ready')}
      </Pair>
    </>
  );
}
