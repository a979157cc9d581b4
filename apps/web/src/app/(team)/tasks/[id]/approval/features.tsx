import type { ApprovalSubject } from '@warrant/protocol';
import { Pencil, SkipForward, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useDraft } from '#client/draft.ts';
import { Button } from '#ui/button.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { FeatureFacts, StartFact } from '../board/feature-facts.tsx';
import { draftOf, ListDraft, ListEditor, parseDraft } from '../board/list-editor.tsx';
import { useTask } from '../task-context.ts';
import { AnswerBar } from './answer-bar.tsx';
import type { Deciding } from './decision.ts';

type Subject = Extract<ApprovalSubject, { type: 'features' | 'feature' }>;

const Edit = ListDraft.nullable();

const LABELS = {
  features: { text: 'Comment, or what to change (optional)', deny: 'Send back', approve: 'Approve' },
  feature: { text: 'Advice for the next try (optional)', deny: 'Stop here', approve: 'Try again' },
};

function Listing({ subject, first }: { subject: Subject; first: number }): ReactNode {
  const { start, features } = subject.list;
  return (
    <div className="space-y-4 p-4">
      {subject.type === 'features' && <StartFact start={start} />}
      <ol className="space-y-4">
        {(subject.type === 'features' ? features : features.slice(0, 1)).map((feature, index) => (
          <li key={feature.check} className="space-y-1">
            <h3 className="text-sm font-semibold">
              {first + index}. {feature.title}
            </h3>
            <FeatureFacts {...feature} />
          </li>
        ))}
      </ol>
    </div>
  );
}

/** A project's list of features, or one of them that failed. Either way a person may change what is still to do. */
export function FeaturesRequest({
  id,
  subject,
  deciding,
}: {
  id: string;
  subject: Subject;
  deciding: Deciding;
}): ReactNode {
  const [edit, setEdit] = useDraft(`features:${id}`, Edit, null);
  const known = useTask().state.roadmap?.features.length ?? 0;
  const first = subject.type === 'feature' ? subject.number : known + 1;
  const list = edit && parseDraft(edit).data;
  const busy = Boolean(deciding.sent);
  return (
    <>
      {subject.type === 'feature' && (
        <div className="max-w-3xl px-4 pt-4 text-sm">
          <h3 className="font-semibold">What went wrong</h3>
          <p className="whitespace-pre-line text-ink/80">
            <Sentence text={subject.failure} />
          </p>
        </div>
      )}
      {edit ? (
        <ListEditor draft={edit} onChange={setEdit} first={first} />
      ) : (
        <Listing subject={subject} first={first} />
      )}
      <AnswerBar
        deciding={deciding}
        labels={{ ...LABELS[subject.type], ...(edit && { approve: 'Use my list' }) }}
        approval={() => (edit ? (list ? { list } : null) : {})}
      >
        {(comment) => (
          <>
            <Button
              icon={edit ? Undo2 : Pencil}
              disabled={busy}
              onClick={() => setEdit(edit ? null : draftOf(subject.list))}
            >
              {edit ? 'Discard my edits' : 'Edit the list'}
            </Button>
            {subject.type === 'feature' && !edit && (
              <Button
                icon={SkipForward}
                disabled={busy}
                onClick={() => deciding.decide({ decision: 'approve', skip: true, comment })}
              >
                Skip it
              </Button>
            )}
          </>
        )}
      </AnswerBar>
    </>
  );
}
