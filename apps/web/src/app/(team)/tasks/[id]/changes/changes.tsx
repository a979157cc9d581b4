import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type HunkProof, plural, type TaskEvent } from '@warrant/protocol';
import { Download, FileDiff as FileDiffIcon } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { memo, type ReactNode, useEffect, useRef, useState } from 'react';
import { api } from '#client/api.tsx';
import type { FileDiff } from '#server/diff.ts';
import { Button, buttonStyle } from '#ui/button.tsx';
import { Disclosure } from '#ui/disclosure.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { LastReview } from '../review/last-review.tsx';
import { Reviewing } from '../review/reviewing.tsx';
import { routeOf, useSend, useTakes, useTask } from '../task-context.ts';
import { FileLines } from './file-diff.tsx';
import { FileLine, LineCounts, ProofBadge } from './file-line.tsx';
import { tally } from './proof-map.ts';

/** Files are open until this many lines are on the page; the rest open on a click. */
const OPEN_LINES = 1500;
const OPEN_LINES_IN_FILE = 400;
const EXTRA_SECONDS = 120;
const NO_PROOFS: HunkProof[] = [];

interface FileProps {
  file: FileDiff;
  hunks: HunkProof[];
  open: boolean;
  asked: boolean;
}

const File = memo(function File({ file, hunks, open, asked }: FileProps): ReactNode {
  const card = useRef<HTMLElement>(null);
  const proofs = hunks.filter(({ path }) => path === file.path);
  useEffect(() => {
    if (asked) card.current?.scrollIntoView({ block: 'nearest' });
  }, [asked]);
  return (
    <section ref={card} aria-label={file.path} className="card scroll-my-4 overflow-hidden">
      <Disclosure open={open || asked} className="px-3 py-2" summary={<FileLine file={file} proofs={proofs} />}>
        <FileLines file={file} proofs={proofs} />
      </Disclosure>
    </section>
  );
});

function ProofMap({ hunks }: { hunks: HunkProof[] }): ReactNode {
  const { state, unread } = useTask();
  const send = useSend();
  const extendable = useTakes({ type: 'extend_proof', seconds: EXTRA_SECONDS });
  const trying = send.isPending || state.proofSeconds > 0 || unread.some(({ input }) => input.type === 'extend_proof');
  return (
    <section aria-label="Proof map" className="card space-y-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <h3 className="mr-1 text-sm font-semibold">Proof map</h3>
        {tally(hunks).map((entry) => (
          <ProofBadge key={entry.proof} {...entry} />
        ))}
        {extendable && hunks.some(({ proof }) => proof === 'not_tried') && (
          <Button
            needs="work"
            size="small"
            className="ml-auto"
            busy={trying}
            onClick={() => send.mutate({ type: 'extend_proof', seconds: EXTRA_SECONDS })}
          >
            {trying ? 'Trying the rest…' : 'Try the rest'}
          </Button>
        )}
      </div>
      <p className="text-sm text-muted">
        Warrant undoes each hunk in turn and runs the checks again, to show which lines the tests depend on.
      </p>
      <Failure error={send.error} />
    </section>
  );
}

function openPaths(files: FileDiff[]): Set<string> {
  const open = new Set<string>();
  let left = OPEN_LINES;
  for (const { path, added, removed, status } of files) {
    if (status === 'deleted' || added + removed > Math.min(left, OPEN_LINES_IN_FILE)) continue;
    open.add(path);
    left -= added + removed;
  }
  return open;
}

const isReview = (event: TaskEvent): boolean =>
  event.type === 'input.received' && event.input.type === 'message' && event.input.review !== undefined;

interface Props {
  diff: { tree: string | null; files: FileDiff[] } | undefined;
  error: unknown;
  events: TaskEvent[];
}

export function Changes({ diff, error, events }: Props): ReactNode {
  const { id, state } = useTask();
  const asked = useSearchParams().get('file');
  // A link to a file means the whole change.
  const [whole, setWhole] = useState(asked !== null);
  const reviewedAt = events.findLast(isReview)?.seq;
  const reviews = useQuery(
    api.reviews.list.queryOptions(
      { id, version: `${reviewedAt} ${state.tree}` },
      { enabled: reviewedAt !== undefined, staleTime: Infinity, placeholderData: keepPreviousData },
    ),
  );
  if (!diff) return error ? <Failure error={error} /> : <Loading>Reading the changes…</Loading>;
  const review = reviews.data?.reviews.at(-1);
  const since = reviews.data?.since ?? [];
  const sinceOnly = !whole && since.length > 0;
  const [tree, files] = sinceOnly ? [reviews.data?.tree, since] : [diff.tree, diff.files];
  if (!tree || (files.length === 0 && !review)) {
    const text = state.ending
      ? 'The task left every file as it was.'
      : state.submission.change
        ? 'The change appears here once it has been fetched.'
        : "The agent's edits appear here as it makes them.";
    return <Empty icon={FileDiffIcon} title={state.ending ? 'No changes' : 'No changes yet'} text={text} />;
  }

  const hunks = state.evidence?.tree === tree && !sinceOnly ? state.evidence.hunks : NO_PROOFS;
  const open = openPaths(files);
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <div className="space-y-3">
      {review && <LastReview review={review} since={since} />}
      <Failure error={reviews.error} />
      <div className="flex flex-wrap items-center gap-2.5 text-sm">
        {since.length > 0 && (
          <div role="group" aria-label="Which changes" className="flex gap-1 max-sm:w-full">
            {[false, true].map((each) => (
              <Button
                key={String(each)}
                size="small"
                aria-pressed={whole === each}
                className="aria-pressed:border-ink"
                onClick={() => setWhole(each)}
              >
                {each ? 'All changes' : 'Since the review'}
              </Button>
            ))}
          </div>
        )}
        <span className="font-medium">{plural(files.length, 'file')} changed</span>
        <LineCounts added={total('added')} removed={total('removed')} />
        {!sinceOnly && (
          <a href={routeOf(id, 'patch')} download className={`${buttonStyle({ size: 'small' })} ml-auto`}>
            <Download /> Patch
          </a>
        )}
      </div>
      {hunks.length > 0 && <ProofMap hunks={hunks} />}
      {state.evidence?.tree !== tree && (
        <p className="text-sm text-muted">
          Warrant has not tested the files as they are now, so there is no proof map.
        </p>
      )}
      <Reviewing tree={tree} files={files} fromBase={!sinceOnly}>
        {files.map((file) => (
          <File key={file.path} file={file} hunks={hunks} open={open.has(file.path)} asked={file.path === asked} />
        ))}
      </Reviewing>
    </div>
  );
}
