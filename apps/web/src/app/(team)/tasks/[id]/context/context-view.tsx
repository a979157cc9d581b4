'use client';

import {
  CONTEXT_SOURCES,
  type ContextPart,
  type Inspection,
  listed,
  type Loss,
  plural,
  tokenCount,
} from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { Disclosure } from '#ui/disclosure.tsx';
import { Section } from '#ui/section.tsx';
import { Pictures } from '../trace/pictures.tsx';

const total = (parts: ContextPart[], of: 'tokens' | 'cached'): number =>
  parts.reduce((sum, part) => sum + (part[of] ?? 0), 0);

function describeSize({ tokens, counted, cached, window, model }: Inspection): string {
  const share = window ? `, ${Math.round((tokens / window) * 100)}% of a window of ${tokenCount(window)}` : '';
  const cache = cached === null ? 'It did not say what its cache served.' : `Its cache served ${tokenCount(cached)}.`;
  const why = model.replay
    ? 'This step is a replay, so no model counted it'
    : `${model.name} did not say how many tokens it read`;
  return counted
    ? `${model.name} read ${tokenCount(tokens)} tokens${share}. ${cache}`
    : `${why}. By their length, the parts come to about ${tokenCount(tokens)} tokens${share}.`;
}

function describeLoss({ steps, summarised, dropped, cut, before, after }: Loss): string {
  const deeds = [
    steps > 0 && `${plural(steps, 'step')} ${summarised ? 'summarised' : 'dropped'}`,
    dropped.length > 0 && `the results of ${listed(dropped, 8)} dropped`,
    cut.length > 0 && `the results of ${listed(cut, 8)} cut`,
  ];
  return `${deeds.filter(Boolean).join('; ')}. About ${tokenCount(before)} tokens became ${tokenCount(after)}.`;
}

function Part({ part }: { part: ContextPart }): ReactNode {
  const { source, title, text, images, tokens, cached } = part;
  const summary = (
    <>
      <span className="flex min-w-0 flex-1 gap-x-3 max-sm:flex-col">
        <span className="shrink-0 text-muted sm:w-40">{CONTEXT_SOURCES[source]}</span>
        <span className="min-w-0 truncate">{title}</span>
      </span>
      {Boolean(cached) && <span className="text-xs text-muted">{cached === tokens ? 'cached' : 'partly cached'}</span>}
      <span className="w-14 shrink-0 text-right tabular-nums">{tokenCount(tokens)}</span>
    </>
  );
  return (
    <Disclosure summary={summary} className="px-4 py-2 text-sm">
      <div className="space-y-2 px-4 pb-3">
        <pre className="rounded-md border bg-subtle px-3 py-2 text-xs/5 whitespace-pre-wrap">{text}</pre>
        <Pictures images={images} alt="A picture in the request" />
      </div>
    </Disclosure>
  );
}

/** One request, by source and then part by part. */
export function ContextView({ inspection }: { inspection: Inspection }): ReactNode {
  const { parts, losses, tokens } = inspection;
  const [chosen, setChosen] = useState<string | null>(null);
  const sources = Object.entries(CONTEXT_SOURCES)
    .map(([source, name]) => ({ source, name, own: parts.filter((part) => part.source === source) }))
    .filter(({ own }) => own.length > 0);
  const only = sources.find(({ source }) => source === chosen);
  return (
    <>
      <Section title="By source" text={describeSize(inspection)}>
        <div className="-mx-2">
          {sources.map(({ source, name, own }) => (
            <button
              key={source}
              type="button"
              aria-pressed={source === chosen}
              onClick={() => setChosen(source === chosen ? null : source)}
              className="flex w-full items-center gap-3 rounded-md px-2 py-1.5 text-left text-sm hover:bg-ink/3 aria-pressed:bg-ink/6"
            >
              <span className="w-40 shrink-0">{name}</span>
              <span aria-hidden className="flex h-2 flex-1">
                <span className="bg-edge" style={{ width: `${(total(own, 'cached') / tokens) * 100}%` }} />
                <span
                  className="min-w-px bg-ink/70"
                  style={{ width: `${((total(own, 'tokens') - total(own, 'cached')) / tokens) * 100}%` }}
                />
              </span>
              <span className="w-14 text-right tabular-nums">{tokenCount(total(own, 'tokens'))}</span>
            </button>
          ))}
        </div>
        <p className="text-xs text-muted">
          A part's tokens are its share of the whole by length.
          {Boolean(inspection.cached) && ' The paler part of a bar came from the cache.'} Choose a source to see it
          alone. The tool definitions are listed only then.
        </p>
      </Section>
      {losses.length > 0 && (
        <Section title="Dropped" text="The trace still shows all of it, and the agent can recall any tool result.">
          <ul className="space-y-1.5 text-sm">
            {losses.map((loss, index) => (
              <li key={index}>
                <span className="font-medium">After step {loss.afterStep}:</span> {describeLoss(loss)}
              </li>
            ))}
          </ul>
        </Section>
      )}
      <section aria-label="The request, in order" className="card divide-y overflow-hidden">
        {(only?.own ?? parts.filter(({ source }) => source !== 'tools')).map((part) => (
          <Part key={`${inspection.step} ${parts.indexOf(part)}`} part={part} />
        ))}
      </section>
    </>
  );
}
