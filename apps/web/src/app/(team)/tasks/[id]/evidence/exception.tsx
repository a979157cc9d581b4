import { type Exception, plural } from '@warrant/protocol';
import clsx from 'clsx';
import { Eye, Quote } from 'lucide-react';
import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';
import { Emphasised } from '../changes/emphasised.tsx';
import { openView } from '../views.ts';

const CELL = 'px-2.5 py-1.5 font-mono text-xs/5 whitespace-pre-wrap';

function Pairs({ pairs }: Pick<Exception, 'pairs'>): ReactNode {
  const nothing = <span className="font-sans text-muted">Nothing</span>;
  return (
    <table className="w-full table-fixed">
      <thead className="bg-subtle text-left text-xs text-muted">
        <tr className="*:px-2.5 *:py-1 *:font-medium">
          <th>Before</th>
          <th className="border-l">After</th>
        </tr>
      </thead>
      <tbody>
        {pairs.map(({ line, before, after }, index) => (
          <tr key={index} className="border-t align-top" title={`Line ${line}`}>
            <td className={clsx(CELL, 'bg-bad/6')}>
              {before ? <Emphasised text={before} other={after} side="removed" /> : nothing}
            </td>
            <td className={clsx(CELL, 'border-l bg-good/7')}>
              {after ? <Emphasised text={after} other={before} side="added" /> : nothing}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function ExceptionView({
  exception: { path, reason, observed, pairs, morePairs },
}: {
  exception: Exception;
}): ReactNode {
  return (
    <div className="space-y-2.5 p-4 text-sm">
      <h4>
        <button
          type="button"
          className="link text-left font-mono font-medium"
          onClick={() => openView('changes', path)}
        >
          {path}
        </button>
      </h4>
      {observed.map((sentence) => (
        <p key={sentence} className="flex gap-2">
          <Eye aria-label="Observed by Warrant" className="mt-[3px] size-3.5 text-muted" />
          <Sentence text={sentence} />
        </p>
      ))}
      {reason && (
        <p className="flex gap-2 rounded-md border border-dashed border-edge px-2.5 py-2 text-ink/80">
          <Quote className="mt-1 size-3 text-muted" />
          <span>
            <span className="text-muted">The agent's reason: </span>
            <Sentence text={reason} />
          </span>
        </p>
      )}
      {pairs.length > 0 && (
        <div className="overflow-hidden rounded-md border">
          <Pairs pairs={pairs} />
        </div>
      )}
      {morePairs > 0 && (
        <button type="button" className="link text-muted" onClick={() => openView('changes', path)}>
          See {plural(morePairs, 'more change')} in this file
        </button>
      )}
    </div>
  );
}
