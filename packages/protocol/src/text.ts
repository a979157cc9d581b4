import { z } from 'zod';

/** Text that a person typed: trimmed, not empty, with plain line ends, and free of NUL. */
export const typed = (max: number): z.ZodType<string, string> =>
  z
    .string({ error: (issue) => (issue.input === undefined ? 'is required' : 'must be text') })
    .overwrite((text) => text.replaceAll('\r\n', '\n').replaceAll('\0', '').trim())
    .min(1, 'must not be empty')
    // Worded only when needed: loading the locale would take 30 ms of every command's start.
    .max(max, { error: () => `must be at most ${max.toLocaleString('en')} characters` });

/** A list of texts, which may also be given as one text. Blank entries are dropped. */
export const typedList = (maxLength: number, maxCount: number): z.ZodType<string[], string | string[]> =>
  z
    .union([z.string(), z.array(z.string())], 'must be a text or a list of texts')
    .transform((value) => [value].flat().filter((text) => text.trim()))
    .pipe(z.array(typed(maxLength)).max(maxCount, `must have at most ${maxCount} entries`));

export interface FieldProblem {
  field: string;
  message: string;
}

/** One entry for each thing wrong with an input, its message starting with the field's name. */
export function fieldProblems(error: z.ZodError): FieldProblem[] {
  return error.issues.map((issue) => {
    const field = issue.path.join('.');
    return { field, message: field ? `${field}: ${issue.message}` : issue.message };
  });
}

export const explainProblems = (error: z.ZodError): string =>
  fieldProblems(error)
    .map(({ message }) => message)
    .join('; ');

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The first few items, and how many more there are. */
export function listed(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** At most this many characters, the last of them an ellipsis where some were left out. */
export function cut(text: string, most: number): string {
  const characters = Array.from(text);
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}

/** A connection that was tried at several addresses fails with no message of its own. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
