import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { FileDiff as FileDiffIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import type { Side } from '#server/comparison.ts';
import type { FileDiff } from '#server/diff.ts';
import { Disclosure } from '#ui/disclosure.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { Badge } from '#ui/tone.tsx';
import { FileLines } from '../tasks/[id]/changes/file-diff.tsx';
import { LineCounts } from '../tasks/[id]/changes/file-line.tsx';

const OPEN_FILES = 10;
const OPEN_LINES_IN_FILE = 400;

type Names = readonly [string, string];
type Pair = [FileDiff | undefined, FileDiff | undefined];

/** Null where the lines are not at hand to tell, as for binary and very large files. */
function isSame([one, other]: Pair): boolean | null {
  if (!one || !other) return false;
  if ([one, other].some(({ binary, blocks }) => binary || !blocks)) return null;
  return JSON.stringify(one) === JSON.stringify(other);
}

function Half({ name, file }: { name: string; file: FileDiff | undefined }): ReactNode {
  return (
    <div className="min-w-0 border-t">
      <p className="flex justify-between gap-3 bg-canvas px-3 py-1.5 text-xs/5 font-medium">
        {name} {file && <LineCounts {...file} />}
      </p>
      {file ? (
        <FileLines file={file} proofs={[]} />
      ) : (
        <p className="border-t px-3 py-3 text-sm text-muted">Not changed.</p>
      )}
    </div>
  );
}

function File({ path, pair, names, early }: { path: string; pair: Pair; names: Names; early: boolean }): ReactNode {
  const [one, other] = pair;
  const same = isSame(pair);
  const both = same === null ? 'Changed in both' : same ? 'Same in both' : 'Differs';
  const small = pair.every((file) => !file || file.added + file.removed <= OPEN_LINES_IN_FILE);
  return (
    <section aria-label={path} className="card overflow-hidden">
      <Disclosure
        open={!same && early && small}
        className="px-3 py-2"
        summary={
          <>
            <span className="font-mono text-xs/5">{path}</span>
            <Badge>{one && other ? both : `Only in ${one ? 'A' : 'B'}`}</Badge>
          </>
        }
      >
        {same && one ? (
          <FileLines file={one} proofs={[]} />
        ) : (
          <div className="grid lg:grid-cols-2 lg:divide-x">
            <Half name={names[0]} file={one} />
            <Half name={names[1]} file={other} />
          </div>
        )}
      </Disclosure>
    </section>
  );
}

function useDiff({ task, tree }: Side): { data?: { files: FileDiff[] }; error: unknown } {
  return useQuery(
    api.tasks.diff.queryOptions({ id: task.id, tree }, { staleTime: Infinity, placeholderData: keepPreviousData }),
  );
}

function Files({ sides, names }: { sides: [Side, Side]; names: Names }): ReactNode {
  const [a, b] = [useDiff(sides[0]), useDiff(sides[1])];
  const error = a.error ?? b.error;
  if (!a.data || !b.data) {
    return error ? <Failure error={error} /> : <Loading>Reading the changes…</Loading>;
  }
  const [ofA, ofB] = [a.data, b.data].map(({ files }) => new Map(files.map((file) => [file.path, file])));
  const paths = [...new Set([...a.data.files, ...b.data.files].map(({ path }) => path))].toSorted();
  if (paths.length === 0)
    return <Empty icon={FileDiffIcon} title="No changes" text="Neither task has changed a file." />;
  return paths.map((path, index) => (
    <File key={path} path={path} pair={[ofA?.get(path), ofB?.get(path)]} names={names} early={index < OPEN_FILES} />
  ));
}

export function Diffs(props: { sides: [Side, Side]; names: Names }): ReactNode {
  return (
    <section aria-label="Changes" className="space-y-2">
      <h2 className="text-sm font-semibold">Changes</h2>
      <Files {...props} />
    </section>
  );
}
