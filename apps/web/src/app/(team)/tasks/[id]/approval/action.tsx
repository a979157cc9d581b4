import { type ActionSubject, describeCover, plural, REGISTRIES } from '@warrant/protocol';
import clsx from 'clsx';
import { type ReactNode, useState } from 'react';
import { Button } from '#ui/button.tsx';
import { CoverText } from '#ui/covers.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Exact, revealed } from '#ui/exact.tsx';
import { repoName } from '#ui/repo-name.ts';
import { useCan } from '#ui/roles.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { useTask } from '../task-context.ts';
import { Claimed } from '../voices.tsx';
import { AnswerBar, COMMENT } from './answer-bar.tsx';
import type { Deciding } from './decision.ts';

interface Props {
  subject: ActionSubject;
  deciding: Deciding;
}

const ACTION_NAMES = { command: 'Command', network: 'Command', write: 'File', tool: 'Call' };

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="gap-4 sm:flex sm:items-baseline">
      <dt className="shrink-0 text-xs font-medium text-muted max-sm:mb-1 sm:w-28">{name}</dt>
      <dd className="min-w-0 flex-1">{children}</dd>
    </div>
  );
}

/** The count tells of lines that are out of sight, as after a run of blank ones. */
function Block({ name, text, className }: { name: string; text: string; className: string }): ReactNode {
  const lines = text.replace(/\n$/, '').split('\n').length;
  return (
    <Fact name={lines > 1 ? `${name}, ${plural(lines, 'line')}` : name}>
      <pre tabIndex={0} className={clsx('rounded-md border px-3 py-2 text-sm', className)}>
        {text ? <Exact text={text} /> : <span className="font-sans text-muted">Nothing</span>}
      </pre>
    </Fact>
  );
}

export function ActionFacts({ type, action, change, touches, rules }: ActionSubject): ReactNode {
  const others = touches.filter((touched) => type !== 'write' || touched !== action);
  return (
    <dl className="space-y-3 text-sm">
      <Block name={ACTION_NAMES[type]} text={action} className="bg-subtle" />
      {change && change.before !== null && (
        <Block name="Old text" text={change.before} className="max-h-96 overflow-y-auto bg-bad/6" />
      )}
      {change && (
        <Block
          name={change.before === null ? 'Whole new text' : 'New text'}
          text={change.after}
          className="max-h-96 overflow-y-auto bg-good/7"
        />
      )}
      {others.length > 0 && (
        <Fact name={type === 'network' ? 'Reaches' : 'Touches'}>
          <ul className="flex flex-wrap gap-1.5">
            {others.map((touched) => (
              <li key={touched} className="code px-1.5 text-sm">
                <Exact text={type === 'network' && touched === REGISTRIES ? 'the package registries' : touched} />
              </li>
            ))}
          </ul>
        </Fact>
      )}
      <Fact name="Why it asks">
        {rules.map((rule) => (
          <p key={rule}>
            <Sentence text={revealed(rule)} />
          </p>
        ))}
      </Fact>
    </dl>
  );
}

function StandingGrant({
  scope,
  comment,
  subject,
  deciding: { decide, sent, error },
}: Props & { scope: 'task' | 'repository'; comment: string }): ReactNode {
  const { repo } = useTask().state.submission;
  const [open, setOpen] = useState(false);
  const reach =
    scope === 'task' ? 'For the rest of this task' : `In every task on ${repoName(repo)}, whoever submits it`;
  const covers = new Map(subject.covers.map((cover) => [describeCover(cover), cover]));
  return (
    <>
      <Button disabled={Boolean(sent)} onClick={() => setOpen(true)}>
        Allow for {scope}…
      </Button>
      {open && (
        <Dialog
          title={`Approve for this ${scope}`}
          text={`${reach}, the agent will not ask again before:`}
          confirm="Give the grant"
          request={{ isPending: Boolean(sent), error }}
          onConfirm={() => decide({ decision: 'approve', scope, comment })}
          onClose={() => setOpen(false)}
        >
          <ul className="divide-y rounded-md border text-sm font-medium">
            {Array.from(covers, ([sentence, cover]) => (
              <li key={sentence} className="px-3 py-2.5">
                <CoverText cover={cover} />
              </li>
            ))}
          </ul>
          <p className="text-sm text-muted">You can revoke it under Settings, in Grants.</p>
        </Dialog>
      )}
    </>
  );
}

export function ActionRequest(props: Props): ReactNode {
  const { subject, deciding } = props;
  const { reason, alternative } = subject.claim;
  const maintains = useCan('configure');
  return (
    <>
      <div className="space-y-4 p-4">
        <ActionFacts {...subject} />
        {(reason || alternative) && (
          <Claimed title="Its reason">
            {reason && (
              <p className="text-sm">
                <Sentence text={revealed(reason)} />
              </p>
            )}
            {alternative && (
              <p className="text-sm">
                <span className="text-muted">A narrower way: </span>
                <Sentence text={revealed(alternative)} />
              </p>
            )}
          </Claimed>
        )}
      </div>
      <AnswerBar deciding={deciding} labels={{ ...COMMENT, approve: 'Approve once' }}>
        {(comment) =>
          subject.covers.length > 0 && (
            <>
              <StandingGrant scope="task" comment={comment} {...props} />
              {maintains && <StandingGrant scope="repository" comment={comment} {...props} />}
            </>
          )
        }
      </AnswerBar>
    </>
  );
}
