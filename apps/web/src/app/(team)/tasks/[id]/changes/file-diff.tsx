import { type HunkProof, plural } from '@warrant/protocol';
import clsx from 'clsx';
import { type ReactNode, useContext } from 'react';
import type { Block, FileDiff } from '#server/diff.ts';
import { Sentence } from '#ui/sentence.tsx';
import { CommentingContext, samePlace } from '../review/draft.ts';
import { CommentBox, CommentButton } from '../review/line-comment.tsx';
import { Emphasised } from './emphasised.tsx';
import { ProofBadge } from './file-line.tsx';
import { proofAt, PROOFS } from './proof-map.ts';

const BARS: Record<HunkProof['proof'], string> = {
  needed: 'border-l-good',
  unexercised: 'border-l-warn',
  test: 'border-l-transparent',
  not_tried: 'border-l-edge',
};
const NUMBER = 'w-9 shrink-0 pr-2 text-right text-muted select-none sm:w-11';

interface LineProps {
  path: string;
  before?: number;
  after?: number;
  code: string;
  children: ReactNode;
}

function Line({ path, before, after, code, children }: LineProps): ReactNode {
  const [sign, tint] = before && after ? ['', ''] : after ? ['+', 'bg-good/9'] : ['−', 'bg-bad/8'];
  const context = useContext(CommentingContext);
  const commenting = after || context?.fromBase ? context : null;
  const place = { path, side: after ? ('new' as const) : ('old' as const), line: after ?? before ?? 0, code };
  const comment = commenting?.comments.find((each) => samePlace(each, place));
  return (
    <>
      <div className={clsx('group/line relative flex font-mono text-xs/5', tint)}>
        {commenting && <CommentButton place={place} commenting={commenting} />}
        <span className={clsx(NUMBER, after && 'max-sm:hidden')}>{before}</span>
        <span className={clsx(NUMBER, !after && 'max-sm:hidden')}>{after}</span>
        <span className="w-4 shrink-0 text-muted select-none">{sign}</span>
        <span className="min-w-0 flex-1 pr-3 whitespace-pre-wrap [tab-size:4]">{children}</span>
      </div>
      {commenting && comment && <CommentBox comment={comment} commenting={commenting} />}
    </>
  );
}

function Changed({
  path,
  block,
  proof,
}: {
  path: string;
  block: Extract<Block, { type: 'changed' }>;
  proof: HunkProof | undefined;
}): ReactNode {
  const { removed, added, oldStart, newStart } = block;
  const counterpart = (lines: string[], index: number): string =>
    removed.length === added.length ? (lines[index] ?? '') : '';
  return (
    <div className={clsx('border-l-3', BARS[proof?.proof ?? 'test'])}>
      {proof && proof.proof !== 'test' && (
        <p className="flex flex-wrap items-center gap-x-2 gap-y-0.5 border-y bg-canvas px-3 py-1.5 text-xs text-muted">
          <ProofBadge proof={proof.proof} />
          <Sentence text={proof.reason ?? PROOFS[proof.proof].meaning} />
        </p>
      )}
      {removed.map((text, index) => (
        <Line key={index} path={path} before={oldStart + index} code={text}>
          <Emphasised text={text} other={counterpart(added, index)} side="removed" />
        </Line>
      ))}
      {added.map((text, index) => (
        <Line key={index} path={path} after={newStart + index} code={text}>
          <Emphasised text={text} other={counterpart(removed, index)} side="added" />
        </Line>
      ))}
    </div>
  );
}

function withoutLines({ blocks, binary, status }: FileDiff): string {
  if (!blocks) return 'This change is too large to show here. The patch holds all of it.';
  if (binary) return 'A binary file. The patch holds its content.';
  return status === 'added' || status === 'deleted' ? 'An empty file.' : 'Only its name or its mode changed.';
}

export function FileLines({ file, proofs }: { file: FileDiff; proofs: HunkProof[] }): ReactNode {
  if (!file.blocks?.length) return <p className="border-t px-4 py-3 text-sm text-muted">{withoutLines(file)}</p>;
  return (
    <div className="border-t">
      {file.blocks.map((block, index) => {
        if (block.type === 'changed')
          return <Changed key={index} path={file.path} block={block} proof={proofAt(proofs, block)} />;
        if (block.type === 'gap') {
          return (
            <p key={index} className="bg-subtle/60 py-0.5 text-center text-xs/5 text-muted">
              {plural(block.lines, 'unchanged line')}
            </p>
          );
        }
        return (
          <div key={index} className="pl-[3px]">
            {block.lines.map((text, at) => (
              <Line key={at} path={file.path} before={block.oldStart + at} after={block.newStart + at} code={text}>
                {text}
              </Line>
            ))}
          </div>
        );
      })}
    </div>
  );
}
