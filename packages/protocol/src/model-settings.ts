import { z } from 'zod';
import { typed } from './text.ts';

/** From least to most. */
export const Effort = z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof Effort>;

/** What one scope (a team, a repository's page, a task) says about models. It only names what the team has set up. */
export const ModelChoice = z.strictObject({
  model: typed(200).optional(),
  /** Takes over when the model's provider is down or out of credit. */
  fallbackModel: typed(200).optional(),
  reasoning: Effort.optional(),
});
export type ModelChoice = z.infer<typeof ModelChoice>;

function tokens(least: number, most: number): z.ZodInt {
  const error = (): string =>
    `must be a whole number of tokens, from ${least.toLocaleString('en')} to ${most.toLocaleString('en')}`;
  return z.int({ error }).min(least, { error }).max(most, { error });
}

/** A team's correction to the catalogue. */
export const CatalogueOverride = z.strictObject({
  /** The catalogue's name for a model that its provider calls something else, such as a deployment. */
  like: typed(200).optional(),
  window: tokens(1024, 100_000_000).optional(),
  output: tokens(16, 10_000_000).optional(),
  images: z.boolean().optional(),
  tools: z.boolean().optional(),
  efforts: z.array(Effort).optional(),
});
export type CatalogueOverride = z.infer<typeof CatalogueOverride>;

export const TeamModels = ModelChoice.extend({
  /** By `PROVIDER:MODEL`, or by the model's name at any provider. */
  catalogue: z.record(typed(200), CatalogueOverride).default({}),
});
export type TeamModels = z.infer<typeof TeamModels>;

/** A model, with the provider that serves it. */
export interface Served<Provider> {
  provider: Provider;
  model: string;
}

export const referenceTo = ({ provider, model }: Served<{ name: string }>): string => `${provider.name}:${model}`;

/** The entry for `PROVIDER:MODEL`, or else for the model at any provider. */
export const entryFor = <Entry>(table: Record<string, Entry>, provider: string, model: string): Entry | undefined =>
  [`${provider}:${model}`, model].flatMap((key) => (Object.hasOwn(table, key) ? [table[key]] : []))[0];

/**
 * Reads references from the widest scope to the narrowest, starting at the first provider. Each is `PROVIDER`,
 * `PROVIDER:MODEL`, or a model at the provider reached so far. Models' own names hold colons and slashes too, so only
 * a known provider counts as one.
 */
export function pickModel<Provider extends { name: string; model: string }>(
  providers: Provider[],
  references: (string | null | undefined)[],
): Served<Provider> | null {
  const [first] = providers;
  if (!first) return null;
  return references.reduce<Served<Provider>>(
    (outer, reference) => {
      if (!reference) return outer;
      const [head = '', ...rest] = reference.split(':');
      const provider = providers.find(({ name }) => name === head.trim().toLowerCase());
      return provider ? { provider, model: rest.join(':').trim() || provider.model } : { ...outer, model: reference };
    },
    { provider: first, model: first.model },
  );
}
