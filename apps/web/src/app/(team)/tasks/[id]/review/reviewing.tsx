import { useMutation } from '@tanstack/react-query';
import { hasAgent, plural } from '@warrant/protocol';
import { ArrowUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import type { FileDiff } from '#server/diff.ts';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { useCan } from '#ui/roles.tsx';
import { isReplay, useTask } from '../task-context.ts';
import {
  Comment,
  type Commenting,
  CommentingContext,
  isShown,
  NO_DRAFT,
  type Place,
  samePlace,
  useReviewDraft,
} from './draft.ts';
import { CommentBox, nameOf } from './line-comment.tsx';

interface Props {
  /** What is on the page: these files of this tree. */
  tree: string;
  files: FileDiff[];
  fromBase: boolean;
  children: ReactNode;
}

/** Lets the lines of the diff inside it take comments, and sends them together. */
export function Reviewing({ tree, files, fromBase, children }: Props): ReactNode {
  const { id, state, redaction, refresh } = useTask();
  const [draft, setDraft] = useReviewDraft(id);
  const [opened, setOpened] = useState<Place | null>(null);
  const send = useMutation(
    api.reviews.send.mutationOptions({ onSuccess: () => setDraft(NO_DRAFT), onSettled: refresh }),
  );
  if (!useCan('work') || !hasAgent(state.submission) || isReplay(state) || state.submission.trial || redaction)
    return children;

  const { comments } = draft;
  const written = comments.filter(({ text }) => text.trim());
  const commenting: Commenting = {
    comments,
    opened,
    fromBase,
    open(place) {
      const fresh = written.some((each) => samePlace(each, place)) ? [] : [{ ...place, tree, text: '' }];
      setDraft({ ...draft, comments: [...written, ...fresh] });
      setOpened(place);
    },
    write: (place, text) =>
      setDraft({ ...draft, comments: comments.map((each) => (samePlace(each, place) ? { ...each, text } : each)) }),
    remove: (place) => setDraft({ ...draft, comments: comments.filter((each) => !samePlace(each, place)) }),
  };
  const elsewhere = comments.filter((comment) => !isShown(comment, files) || (comment.side === 'old' && !fromBase));

  return (
    <CommentingContext value={commenting}>
      <fieldset disabled={send.isPending} className="min-w-0 space-y-3">
        {children}
        {elsewhere.length > 0 && (
          <section aria-label="Comments on lines that are not shown" className="card overflow-hidden">
            <h3 className="px-3 py-2 text-sm font-medium">
              Your comments on lines that have changed, or are not shown
            </h3>
            {elsewhere.map((comment) => (
              <div key={`${nameOf(comment)} ${comment.code}`} className="border-t">
                <p className="px-3 py-1.5 font-mono text-xs/5">
                  <span className="block text-muted">{nameOf(comment)}</span>
                  {comment.code}
                </p>
                <CommentBox comment={comment} commenting={commenting} />
              </div>
            ))}
          </section>
        )}
        {written.length === 0 ? (
          <p className="text-sm text-muted">
            To review, select the number of a line. Your comments go to the agent together.
          </p>
        ) : (
          <form
            aria-label="Your review"
            className="card sticky bottom-3 space-y-2 p-2 shadow-lg"
            onSubmit={(event) => {
              event.preventDefault();
              send.mutate({
                id,
                tree,
                text: draft.text,
                comments: written.map((comment) => Comment.omit({ code: true }).parse(comment)),
              });
            }}
          >
            <div className="flex items-end gap-2">
              <textarea
                aria-label="About the change as a whole"
                placeholder="Anything else?"
                rows={1}
                className="control max-h-40 resize-none"
                value={draft.text}
                onChange={(event) => setDraft({ ...draft, text: event.target.value })}
              />
              <Button type="submit" variant="primary" icon={ArrowUp} busy={send.isPending}>
                Send {plural(written.length, 'comment')}
              </Button>
            </div>
            <Failure error={send.error} />
          </form>
        )}
      </fieldset>
    </CommentingContext>
  );
}
