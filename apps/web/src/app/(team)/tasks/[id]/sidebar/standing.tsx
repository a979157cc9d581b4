import { type Checkpoint, checkpointOf, plural } from '@warrant/protocol';
import { type ReactNode, useMemo, useState } from 'react';
import { Disclosure } from '#ui/disclosure.tsx';
import { revealed } from '#ui/exact.tsx';
import { Only } from '#ui/roles.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { usePhase } from '../lead/phase-badge.tsx';
import { Notes } from '../notes.tsx';
import { Plan } from '../plan.tsx';
import { GoalDialog } from '../steering/goal-dialog.tsx';
import { isReplay, useTakes, useTask } from '../task-context.ts';
import { describeTool } from '../trace/call-sentence.ts';
import { Fact, Part } from './part.tsx';

function Actions({ actions }: { actions: Checkpoint['finishedActions'] }): ReactNode {
  if (actions.length === 0) return null;
  const summary = actions.length === 1 ? 'Last action' : `Last ${actions.length} actions`;
  return (
    <Disclosure summary={summary} className="rounded text-muted">
      <ol className="mt-1.5 space-y-1 text-xs/5">
        {actions.map(({ tool, subject }, index) => (
          <li key={index} className="truncate">
            <span className="text-muted">{describeTool(tool)}</span> <code>{revealed(subject)}</code>
          </li>
        ))}
      </ol>
    </Disclosure>
  );
}

/** The checkpoint. Its facts, hypothesis and not-to-do are the agent's notes, and its next action is in the plan if there is one. */
export function WhereThisStands(): ReactNode {
  const { state, expected } = useTask();
  const phase = usePhase();
  const changeable = useTakes({ type: 'set_goal', goal: state.contract.goal }) && !isReplay(state);
  const [changing, setChanging] = useState(false);
  const checkpoint = useMemo(() => checkpointOf(state), [state]);
  const { evidence, tree, hypothesis, nextAction, pendingApprovals } = checkpoint;
  const { plan, project } = state;
  const notes = state.notes.filter(({ kind, text }) =>
    kind === 'hypothesis' ? text === hypothesis : kind !== 'next_action',
  );

  return (
    <Part title="Where this stands">
      <dl className="space-y-1.5">
        <Fact name="Phase">{phase}</Fact>
        <Fact name="Goal">
          Version {expected.goalVersion}
          {changeable && (
            <Only right="work">
              {' · '}
              <button type="button" aria-label="Change the goal" className="link" onClick={() => setChanging(true)}>
                Change
              </button>
            </Only>
          )}
        </Fact>
        <Fact name="Attempt">{checkpoint.attempt}</Fact>
        <Fact name="Files">
          {tree && (
            <>
              {tree === project?.tree ? 'Unchanged' : 'Saved'} ·{' '}
              <code title={`Tree ${tree}`} className="text-xs">
                {tree.slice(0, 7)}
              </code>
            </>
          )}
        </Fact>
        <Fact name="Evidence">
          {evidence ? `${STANDINGS[evidence.verdict].label}${evidence.stale ? ', now stale' : ''}` : 'None'}
        </Fact>
        <Fact name="Waits for">
          {pendingApprovals.length > 0 && (
            <a href="#approval" className="link">
              {plural(pendingApprovals.length, 'decision')}
            </a>
          )}
        </Fact>
      </dl>
      <Actions actions={checkpoint.finishedActions} />
      {plan.length > 0 && (
        <section aria-label="The agent's plan" className="pt-1.5">
          <h3 className="mb-1.5 text-muted">The agent's plan</h3>
          <Plan steps={plan} />
        </section>
      )}
      {nextAction && !plan.some(({ text }) => text === nextAction) && (
        <p>
          <span className="font-medium">Next:</span> <Sentence text={nextAction} />
        </p>
      )}
      {notes.length > 0 && (
        <section aria-label="The agent's notes" className="pt-1.5">
          <h3 className="mb-1.5 text-muted">The agent's notes</h3>
          <Notes notes={notes} />
        </section>
      )}
      {changing && <GoalDialog onClose={() => setChanging(false)} />}
    </Part>
  );
}
