'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { listed, type Ruling } from '@warrant/protocol';
import clsx from 'clsx';
import { Ban, CircleCheck, Hand } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { client } from '#client/api.tsx';
import { errorMessage } from '#client/errors.ts';
import { type RulesDraft, rulesOf } from '#client/rules-draft.ts';
import { Select } from '#ui/choices.tsx';
import { TextField } from '#ui/field.tsx';
import { Section } from '#ui/section.tsx';
import { Sentence } from '#ui/sentence.tsx';
import type { Standing } from '#ui/standing.tsx';
import { Notice } from '#ui/tone.tsx';

const TYPING_PAUSE_MS = 200;

const EFFECTS: Record<Ruling['effect'], Standing> = {
  allow: { label: 'Runs without asking', tone: 'good', icon: CircleCheck },
  ask: { label: 'Asks a person', tone: 'warn', icon: Hand },
  deny: { label: 'Refused', tone: 'bad', icon: Ban },
};

function Answer({ effect, reason, touches }: Ruling): ReactNode {
  const { label, tone, icon } = EFFECTS[effect];
  return (
    <Notice tone={tone} icon={icon}>
      <strong className="font-medium">{label}.</strong> <Sentence text={reason} />
      {touches.length > 0 && <p className="text-muted">Touches {listed(touches, 10)}</p>}
    </Notice>
  );
}

export function TryCommand({ rules, repositories }: { rules: RulesDraft; repositories: string[] }): ReactNode {
  const [command, setCommand] = useState('');
  const [repository, setRepository] = useState<string | null>(null);
  const trial = { command, repository, rules: rulesOf(rules) };
  const typed = command.trim() !== '';
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['trial', trial],
    async queryFn({ signal }) {
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      signal.throwIfAborted();
      return client.settings.try.mutate(trial, { signal });
    },
    enabled: typed,
    placeholderData: keepPreviousData,
  });
  const panel = useRef<HTMLDivElement>(null);
  // The bar that saves the form would cover the answer.
  useEffect(() => {
    if (data && panel.current?.contains(document.activeElement)) panel.current.scrollIntoView({ block: 'nearest' });
  }, [data]);

  return (
    <div ref={panel} className="scroll-mb-20">
      <Section
        title="Try a command"
        text="Against the rules on this page, saved or not. Nothing is run, and grants and warrant.json are left out."
      >
        <div className={clsx('grid gap-4', repositories.length > 0 && 'sm:grid-cols-[2fr_1fr]')}>
          <TextField
            label="Command"
            placeholder="npm test && git push --force"
            rows={1}
            code
            value={command}
            onChange={setCommand}
          />
          {repositories.length > 0 && (
            <Select<string | null>
              label="With the rules of"
              options={[
                { value: null, label: 'No repository' },
                ...repositories.map((name) => ({ value: name, label: name })),
              ]}
              value={repository}
              onChange={setRepository}
            />
          )}
        </div>
        {typed && error && <Notice tone="warn">{errorMessage(error)}</Notice>}
        {typed && data && !error && (
          <div aria-busy={isPlaceholderData} className="aria-busy:opacity-50">
            <Answer {...data} />
          </div>
        )}
      </Section>
    </div>
  );
}
