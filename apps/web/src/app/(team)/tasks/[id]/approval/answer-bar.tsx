import type { Decision } from '@warrant/protocol';
import { Check, Lock, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { Notice } from '#ui/tone.tsx';
import type { Deciding } from './decision.ts';

interface Props {
  deciding: Deciding;
  labels: { text: string; deny: string; approve: string };
  /** What approving sends, given the typed text; null while there is nothing to approve. */
  approval?: (text: string) => Pick<Decision, 'plan' | 'list'> | null;
  /** Other ways to answer, given the typed text. */
  children?: (text: string) => ReactNode;
}

export const COMMENT = { text: 'Comment (optional)', deny: 'Deny', approve: 'Approve' };

/** Stays under the thumb while what is asked scrolls past. */
export function AnswerBar({
  deciding: { decide, sent, error, objection },
  labels,
  approval,
  children,
}: Props): ReactNode {
  const [comment, setComment] = useState('');
  const fields = approval ? approval(comment) : {};
  if (objection) {
    return (
      <div className="border-t p-3 sm:px-4">
        <Notice tone="neutral" icon={Lock}>
          {objection}
        </Notice>
      </div>
    );
  }
  return (
    <div className="sticky bottom-0 space-y-2 rounded-b-xl border-t bg-surface p-3 sm:px-4">
      <Failure error={error} />
      <div className="grid grid-cols-2 items-end gap-2 md:flex">
        <textarea
          aria-label={labels.text}
          placeholder={labels.text}
          rows={1}
          maxLength={4000}
          className="control col-span-2 max-h-32 resize-none"
          value={comment}
          onChange={(event) => setComment(event.target.value)}
        />
        {children && <div className="col-span-2 flex gap-2 empty:hidden *:grow md:*:h-9">{children(comment)}</div>}
        <Button
          size="large"
          icon={X}
          disabled={Boolean(sent)}
          busy={sent?.decision === 'deny'}
          onClick={() => decide({ decision: 'deny', comment })}
        >
          {labels.deny}
        </Button>
        <Button
          size="large"
          variant="primary"
          icon={Check}
          disabled={Boolean(sent) || !fields}
          busy={sent?.decision === 'approve'}
          onClick={() => decide({ decision: 'approve', comment, ...fields })}
        >
          {labels.approve}
        </Button>
      </div>
    </div>
  );
}
