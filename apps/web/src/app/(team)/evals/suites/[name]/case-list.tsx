'use client';

import { type CaseSummary, Dimension, plural } from '@warrant/protocol';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { Button } from '#ui/button.tsx';
import { VERBATIM } from '#ui/field.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Badge } from '#ui/tone.tsx';
import { humanTime } from '../../human-time.ts';
import { casePage } from '../../links.ts';

const PAGE = 100;

const factsOf = ({ name, language, humanMinutes, failToPass }: CaseSummary): string =>
  [
    name,
    language,
    failToPass > 0 ? `${plural(failToPass, 'test')} to make pass` : 'graded by a script',
    humanTime(humanMinutes),
  ]
    .filter(Boolean)
    .join(' · ');

export function CaseList({ cases }: { cases: CaseSummary[] }): ReactNode {
  const [words, setWords] = useState('');
  const [dimension, setDimension] = useState<Dimension>();
  const [most, setMost] = useState(PAGE);
  const matching = cases.filter(
    (each) =>
      (!dimension || each.dimensions.includes(dimension)) &&
      `${each.title} ${factsOf(each)}`.toLowerCase().includes(words.trim().toLowerCase()),
  );
  const counts = Dimension.options
    .map((name) => ({ name, count: cases.filter(({ dimensions }) => dimensions.includes(name)).length }))
    .filter(({ count }) => count > 0);
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <input
          type="search"
          aria-label="Find a case"
          placeholder="Find a case"
          {...VERBATIM}
          className="control sm:w-56"
          value={words}
          onChange={({ target }) => setWords(target.value)}
        />
        {counts.length > 1 &&
          counts.map(({ name, count }) => (
            <Button
              key={name}
              size="small"
              variant={name === dimension ? 'primary' : 'plain'}
              aria-pressed={name === dimension}
              onClick={() => setDimension(name === dimension ? undefined : name)}
            >
              <span className="capitalize">{name}</span> {count}
            </Button>
          ))}
      </div>
      <ul aria-label="Cases" className="card divide-y overflow-hidden">
        {matching.slice(0, most).map((each) => (
          <li key={each.id}>
            <Link
              href={casePage(each.id)}
              prefetch={false}
              className="flex gap-x-4 gap-y-1.5 px-4 py-3 -outline-offset-2 hover:bg-ink/3 max-sm:flex-col"
            >
              <div className="min-w-0 flex-1">
                <p className="font-medium">
                  <Sentence text={each.title} />
                </p>
                <p className="mt-0.5 text-sm text-muted">{factsOf(each)}</p>
              </div>
              <div className="flex flex-wrap gap-1">
                {each.dimensions.map((name) => name !== 'correctness' && <Badge key={name}>{name}</Badge>)}
              </div>
            </Link>
          </li>
        ))}
        {matching.length === 0 && <li className="px-4 py-8 text-center text-sm text-muted">No case matches.</li>}
      </ul>
      {matching.length > most && (
        <Button onClick={() => setMost(most + 5 * PAGE)}>Show more of the {matching.length}</Button>
      )}
    </>
  );
}
