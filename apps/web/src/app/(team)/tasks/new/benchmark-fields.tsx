import type { ReactNode } from 'react';
import { fieldError } from '#client/errors.ts';
import { Field, TextField } from '#ui/field.tsx';
import { Draft } from './draft.ts';

type Benchmarked = Pick<Draft, 'benchmark' | 'measure'>;

export function BenchmarkFields({
  draft,
  change,
  error,
}: {
  draft: Benchmarked;
  change: (fields: Partial<Benchmarked>) => void;
  error: unknown;
}): ReactNode {
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <TextField
        label="Benchmark"
        placeholder="node bench/parse.js"
        hint="Run in turns on the old code and the new."
        code
        value={draft.benchmark}
        onChange={(benchmark) => change({ benchmark })}
        error={fieldError(error, 'benchmark.command') ?? fieldError(error, 'benchmark')}
      />
      <Field label="Better means">
        {(control) => (
          <select
            {...control}
            className="control"
            value={draft.measure}
            onChange={(event) => change({ measure: Draft.shape.measure.parse(event.target.value) })}
          >
            <option value="time">It finishes sooner</option>
            <option value="lower">The last number it prints is lower</option>
            <option value="higher">The last number it prints is higher</option>
          </select>
        )}
      </Field>
    </div>
  );
}
