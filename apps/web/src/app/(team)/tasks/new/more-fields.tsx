import type { CompactionStrategy } from '@warrant/protocol';
import type { ReactNode } from 'react';
import { fieldError } from '#client/errors.ts';
import type { RulesDraft } from '#client/rules-draft.ts';
import { Checkbox, Select } from '#ui/choices.tsx';
import { ChecksField, CriteriaField, LevelField, ScopeField } from '#ui/contract-fields.tsx';
import { CodeBox, Rows, TextField } from '#ui/field.tsx';
import { FlowField } from '#ui/flow-field.tsx';
import { BranchPicker } from '#ui/pickers.tsx';
import { useCan } from '#ui/roles.tsx';
import { CommandRules, RuleList } from '#ui/rules-fields.tsx';
import { BudgetFields, type DraftProps, ModelFields } from './effort-fields.tsx';

function HiddenChecks({ draft, change, error }: DraftProps): ReactNode {
  return (
    <Rows
      label="Hidden checks"
      noun="hidden check"
      hint="They must pass too, but the agent never sees them or their files."
      error={fieldError(error, 'hiddenChecks')}
      rows={draft.hiddenChecks}
      blank={{ command: '', files: [] }}
      onChange={(hiddenChecks) => change({ hiddenChecks })}
    >
      {(check, changeCheck, name) => (
        <div className="space-y-3 rounded-md border bg-canvas p-3">
          <CodeBox
            aria-label={name}
            placeholder="node --test test/hidden.test.js"
            value={check.command}
            onChange={(command) => changeCheck({ ...check, command })}
          />
          <Rows
            label="Files that it needs"
            noun="file"
            rows={check.files}
            blank={{ path: '', content: '' }}
            onChange={(files) => changeCheck({ ...check, files })}
          >
            {(file, changeFile, fileName) => (
              <div className="space-y-1.5">
                <CodeBox
                  aria-label={`Path of ${fileName}`}
                  placeholder="test/hidden.test.js"
                  value={file.path}
                  onChange={(path) => changeFile({ ...file, path })}
                />
                <CodeBox
                  aria-label={`Content of ${fileName}`}
                  placeholder="Its content"
                  rows={3}
                  style={{ minHeight: '4.5rem' }}
                  value={file.content}
                  onChange={(content) => changeFile({ ...file, content })}
                />
              </div>
            )}
          </Rows>
        </div>
      )}
    </Rows>
  );
}

function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="space-y-5 border-t p-4">
      <h2 className="text-xs font-medium tracking-wide text-muted uppercase">{title}</h2>
      {children}
    </section>
  );
}

/** `head` says where a task starts that names no branch. */
export function MoreFields({ draft, change, error, head }: DraftProps & { head: string }): ReactNode {
  const maintains = useCan('configure');
  const rules = { value: draft.rules, onChange: (value: RulesDraft) => change({ rules: value }), error };
  return (
    <>
      <Group title="Where it starts">
        <div>
          <TextField
            label="Branch, tag or commit"
            placeholder={head}
            code
            value={draft.ref}
            onChange={(ref) => change({ ref })}
            error={fieldError(error, 'ref')}
          />
          <BranchPicker repo={draft.repo} onPick={(ref) => change({ ref })} />
        </div>
        <TextField
          label="Or continue existing work"
          placeholder="A branch, #12, or a pull request's address"
          hint="The task starts from its newest commit and publishes onto it. People's commits are kept."
          code
          value={draft.continues}
          onChange={(continues) => change({ continues })}
          error={fieldError(error, 'continues')}
        />
        <TextField
          label="Setup command"
          placeholder="The repository's own, or detected"
          hint="Installs dependencies. Only this command can reach the package registries."
          rows={1}
          code
          value={draft.setup}
          onChange={(setup) => change({ setup })}
          error={fieldError(error, 'setup')}
        />
      </Group>
      <Group title="What done means">
        <ChecksField
          value={draft.checks}
          onChange={(checks) => change({ checks })}
          error={fieldError(error, 'checks')}
        />
        <HiddenChecks draft={draft} change={change} error={error} />
        <CriteriaField
          hint="Each needs a passing test, or a person's sign-off."
          value={draft.criteria}
          onChange={(criteria) => change({ criteria })}
          error={fieldError(error, 'criteria')}
        />
        <FlowField value={draft.flow} onChange={(flow) => change({ flow })} error={fieldError(error, 'flow')} />
        <ScopeField value={draft.scope} onChange={(scope) => change({ scope })} error={fieldError(error, 'scope')} />
        <LevelField value={draft.level} onChange={(level) => change({ level })} error={fieldError(error, 'level')} />
      </Group>
      <Group title="Rules, on top of the team's">
        <CommandRules {...rules} />
        {/* A member must be able to clear the hosts of a task that they run again. */}
        {(maintains || draft.rules.allowedHosts) && <RuleList list="allowedHosts" {...rules} />}
      </Group>
      <Group title="Model and priority">
        <ModelFields draft={draft} change={change} error={error} />
      </Group>
      <Group title="Budget and review">
        <BudgetFields draft={draft} change={change} error={error} />
        <Select<CompactionStrategy>
          label="When the context is full"
          hint="The goal, your messages, the agent's notes and the tests' outcomes are kept in any case."
          options={[
            { value: 'summarise', label: 'Drop old output, then summarise old steps' },
            { value: 'prune', label: 'Drop old output, then old steps' },
            { value: 'reset', label: 'Go on from the checkpoint alone' },
            { value: 'off', label: 'Start another attempt' },
          ]}
          value={draft.profile.compaction}
          onChange={(compaction) => change({ profile: { ...draft.profile, compaction } })}
        />
        <Checkbox
          label="Ask a reviewer"
          hint="A model with a fresh context reads the diff. Its doubts are shown as opinion and never change the verdict."
          value={draft.profile.reviewer}
          onChange={(reviewer) => change({ profile: { ...draft.profile, reviewer } })}
        />
      </Group>
    </>
  );
}
