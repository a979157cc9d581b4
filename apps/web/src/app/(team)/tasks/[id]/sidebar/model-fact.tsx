import { type ReactNode, useState } from 'react';
import { useCan } from '#ui/roles.tsx';
import { ModelDialog } from '../steering/model-dialog.tsx';
import { useTakes, useTask } from '../task-context.ts';

export function ModelFact(): ReactNode {
  const { model, attempt } = useTask().expected;
  const steers = useCan('work');
  const [changing, setChanging] = useState(false);
  const name = model ?? attempt?.model.name;
  const mayChange = useTakes({ type: 'set_model', model: name ?? '' }) && steers;
  return (
    <>
      <span className="wrap-anywhere">{name}</span>
      {mayChange && ' · '}
      {mayChange && (
        <button type="button" aria-label="Change the model" className="link" onClick={() => setChanging(true)}>
          Change
        </button>
      )}
      <div className="text-left">{changing && <ModelDialog current={name} onClose={() => setChanging(false)} />}</div>
    </>
  );
}
