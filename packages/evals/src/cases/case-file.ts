import { type CaseFile, type EvalCase, messageOf } from '@warrant/protocol';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { checkedCase, Unreadable } from './reading.ts';

const HEADING = /^-- (goal|reference|(?:base|hidden)\/.+?) --[ \t]*\n/m;
const Header = z.looseObject({ tests: z.looseObject({}).optional() });

/** A case that a person wrote in one file: its fields in TOML, then its goal, files and reference under headings. */
export function readCaseFile(name: string, text: string): EvalCase {
  const [header = '', ...rest] = text
    .replaceAll('\r\n', '\n')
    .replace(/(?<!\n)$/, '\n')
    .split(HEADING);
  const parts = new Map<string, string>();
  for (let at = 0; at < rest.length; at += 2) {
    const [heading = '', content = ''] = rest.slice(at, at + 2);
    if (parts.has(heading)) throw new Unreadable(`It has two parts under -- ${heading} --.`);
    parts.set(heading, content);
  }
  const filesUnder = (folder: string): CaseFile[] =>
    [...parts]
      .filter(([heading]) => heading.startsWith(folder))
      .map(([heading, content]) => ({
        path: heading.slice(folder.length),
        content,
        executable: content.startsWith('#!') || undefined,
      }));
  let fields: z.infer<typeof Header>;
  try {
    fields = Header.parse(parse(header));
  } catch (error) {
    throw new Unreadable(`Its fields are not valid TOML: ${messageOf(error)}`);
  }
  const diff = parts.get('reference');
  return checkedCase({
    name,
    goal: parts.get('goal'),
    base: { files: filesUnder('base/') },
    reference: diff && { diff },
    ...fields,
    tests: { files: filesUnder('hidden/'), ...fields.tests },
  });
}
