import { dollars, isBetweenAttempts } from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { describeCost } from '#ui/cost.ts';
import { useCan } from '#ui/roles.tsx';
import { duration } from '#ui/time.tsx';
import { ExtendDialog } from '../steering/extend-dialog.tsx';
import { isReplay, useTakes, useTask } from '../task-context.ts';
import { Fact, Part } from './part.tsx';

export function BudgetUse(): ReactNode {
  const { expected } = useTask();
  const { budget, spent, used } = expected;
  const steers = useCan('work');
  const extendable = useTakes({ type: 'extend', by: {} });
  const [extending, setExtending] = useState(false);
  const cost = used.steps > 0 || used.usd > 0 || used.unpriced ? describeCost(spent.usd, used.unpriced) : 'nothing yet';
  const measured = budget.usd !== undefined && (spent.usd > 0 || !used.unpriced);
  return (
    <Part
      title={expected.roadmap ? 'Budget for each feature' : 'Budget'}
      action={
        steers &&
        extendable && (
          <button type="button" className="link" onClick={() => setExtending(true)}>
            Extend…
          </button>
        )
      }
    >
      <dl className="space-y-1.5">
        <Fact name="Steps" share={spent.steps / budget.steps}>
          {spent.steps} of {budget.steps}
        </Fact>
        <Fact name="Time" share={spent.ms / 60_000 / budget.minutes}>
          {duration(spent.ms)} of {Number(budget.minutes.toFixed(2))} min
        </Fact>
        <Fact name="Cost" share={measured && budget.usd ? spent.usd / budget.usd : undefined}>
          {isReplay(expected) ? 'none (a replay)' : cost}
          {budget.usd !== undefined && `${measured && used.steps > 0 ? '' : ','} of ${dollars(budget.usd)}`}
        </Fact>
        <Fact name="Attempts">
          {spent.attempts + (isBetweenAttempts(expected) ? 0 : 1)} of {budget.attempts}
        </Fact>
        <Fact name="Refusals">
          {spent.verifications} of {budget.verifications}
        </Fact>
      </dl>
      {extending && <ExtendDialog onClose={() => setExtending(false)} />}
    </Part>
  );
}
