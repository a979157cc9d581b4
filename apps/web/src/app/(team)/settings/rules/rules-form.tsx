'use client';

import { useMutation } from '@tanstack/react-query';
import type { TeamSettings } from '@warrant/protocol';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { numberOf } from '#client/numbers.ts';
import { type RulesDraft, rulesDraftOf, rulesOf } from '#client/rules-draft.ts';
import { useSavedDraft } from '#client/saved-draft.ts';
import { DeliveryRules } from '#ui/delivery-rules.tsx';
import { TextField } from '#ui/field.tsx';
import { useCan } from '#ui/roles.tsx';
import { CommandRules, HostRules, Pair, PathRules, ToolRules } from '#ui/rules-fields.tsx';
import { SaveBar } from '#ui/save-bar.tsx';
import { Section } from '#ui/section.tsx';
import { TryCommand } from './try-command.tsx';

interface Draft {
  rules: RulesDraft;
  escalateMinutes: string;
  expireHours: string;
}

const draftOf = ({ rules, escalateMinutes, expireMinutes }: TeamSettings): Draft => ({
  rules: rulesDraftOf(rules),
  escalateMinutes: String(escalateMinutes),
  expireHours: String(Number((expireMinutes / 60).toPrecision(6))),
});

export function RulesForm({ settings, repositories }: { settings: TeamSettings; repositories: string[] }): ReactNode {
  const locked = !useCan('configure');
  const { draft, setDraft, changed, onSaved } = useSavedDraft(settings, draftOf);
  const save = useMutation(api.settings.setRules.mutationOptions({ onSuccess: onSaved }));
  const { error } = save;
  const rules = { value: draft.rules, onChange: (next: RulesDraft) => setDraft({ ...draft, rules: next }), error };
  const fixed = locked || save.isPending;

  return (
    <form
      noValidate
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate({
          rules: rulesOf(draft.rules),
          escalateMinutes: numberOf(draft.escalateMinutes) ?? Number.NaN,
          expireMinutes: Math.round((numberOf(draft.expireHours) ?? Number.NaN) * 3600) / 60,
        });
      }}
    >
      <Section title="Commands" text="These rules guide the agent. What it can really reach is up to the sandbox.">
        <fieldset disabled={fixed} className="min-w-0 space-y-4">
          <CommandRules isTeams {...rules} />
        </fieldset>
      </Section>
      <TryCommand rules={draft.rules} repositories={repositories} />
      <fieldset disabled={fixed} className="min-w-0 space-y-4">
        <Section title="Network" text="The agent reaches no host unless it is listed here or a person approves.">
          <HostRules {...rules} />
        </Section>
        <Section title="Tools" text="Those of MCP servers, named mcp__SERVER__TOOL, and of plugins.">
          <ToolRules {...rules} />
        </Section>
        <Section title="Paths" text="Files that need more care than the rest.">
          <PathRules {...rules} />
        </Section>
        <Section
          title="Delivery"
          text="Pushing work to a branch, and what follows. The default branch is never pushed to."
        >
          <DeliveryRules isTeams {...rules} />
        </Section>
        <Section title="Unanswered approvals" text="A waiting task holds no worker, so a long wait costs nothing.">
          <Pair>
            <TextField
              label="Minutes until teammates are told"
              inputMode="decimal"
              value={draft.escalateMinutes}
              onChange={(escalateMinutes) => setDraft({ ...draft, escalateMinutes })}
              error={fieldError(error, 'escalateMinutes') && 'Give a number of minutes that ends before the denial.'}
            />
            <TextField
              label="Hours until it is denied"
              inputMode="decimal"
              value={draft.expireHours}
              onChange={(expireHours) => setDraft({ ...draft, expireHours })}
              error={fieldError(error, 'expireMinutes') && 'Give a number above 0, up to 720.'}
            />
          </Pair>
        </Section>
      </fieldset>
      <SaveBar changed={changed} request={save} />
    </form>
  );
}
