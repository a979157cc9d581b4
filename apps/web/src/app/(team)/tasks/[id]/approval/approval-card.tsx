import { useQuery } from '@tanstack/react-query';
import type { Approval, ApprovalSubject } from '@warrant/protocol';
import { type ReactNode, useEffect, useRef } from 'react';
import { api } from '#client/api.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { Until } from '#ui/time.tsx';
import { ExceptionView } from '../evidence/exception.tsx';
import { Banner } from '../lead/banner.tsx';
import { ActionRequest } from './action.tsx';
import { AnswerBar, COMMENT } from './answer-bar.tsx';
import { useDecision } from './decision.ts';
import { FeaturesRequest } from './features.tsx';
import { PlanRequest } from './plan.tsx';
import { QuestionRequest } from './question.tsx';
import { RetryRequest } from './retry.tsx';

const ANCHOR = 'approval';

/** In the platform's words: an action's own `intent` quotes the agent. */
const OPENINGS: Record<Exclude<ApprovalSubject['type'], 'exceptions'>, string> = {
  command: 'The agent wants to run a command.',
  tool: 'The agent wants to call a tool.',
  network: 'The agent wants to reach the network.',
  write: 'The agent wants to change a file.',
  plan: 'The workspace is read-only until the plan is approved.',
  question: 'The agent has a question.',
  features: 'The agent has split the goal into features. Their checks decide what counts as done, so read them.',
  feature: 'A feature is not done. The features before it are kept, whatever you choose.',
  retry: 'Two attempts failed in the same way. Another is unlikely to do better without advice.',
};

/** What is needed of a person, and what becomes of the request if nobody answers. */
const APPROVAL = { label: 'Needs your approval', lapse: 'Denied' };
const NEEDS: Partial<Record<ApprovalSubject['type'], typeof APPROVAL>> = {
  question: { label: 'Needs your answer', lapse: 'Declined' },
  retry: { label: 'Needs a decision', lapse: 'Stopped' },
  features: { ...APPROVAL, lapse: 'Sent back' },
  feature: { label: 'Needs a decision', lapse: 'Stopped' },
};

function Request({ approval }: { approval: Approval }): ReactNode {
  const deciding = useDecision(approval);
  const { id, subject } = approval;
  if (subject.type === 'plan') return <PlanRequest id={id} plan={subject.plan} deciding={deciding} />;
  if (subject.type === 'question') return <QuestionRequest {...subject} deciding={deciding} />;
  if (subject.type === 'retry') return <RetryRequest failure={subject.failure} deciding={deciding} />;
  if (subject.type === 'features' || subject.type === 'feature')
    return <FeaturesRequest id={id} subject={subject} deciding={deciding} />;
  if (subject.type !== 'exceptions') return <ActionRequest subject={subject} deciding={deciding} />;
  return (
    <>
      <div className="divide-y">
        {subject.exceptions.map((exception) => (
          <ExceptionView key={exception.path} exception={exception} />
        ))}
      </div>
      <AnswerBar deciding={deciding} labels={COMMENT} />
    </>
  );
}

export function ApprovalCard({ approval, askedAt }: { approval: Approval; askedAt: string }): ReactNode {
  const card = useRef<HTMLDivElement>(null);
  const expireMinutes = useQuery(api.settings.get.queryOptions()).data?.expireMinutes;
  // The browser looked for the anchor before the log had loaded.
  useEffect(() => {
    if (location.hash === `#${ANCHOR}`) card.current?.scrollIntoView({ block: 'nearest' });
  }, []);
  const { objection } = useDecision(approval);
  const { type } = approval.subject;
  const { label, lapse } = NEEDS[type] ?? APPROVAL;
  return (
    <div ref={card} id={ANCHOR} className="scroll-mt-3">
      <Banner
        standing={{ ...STANDINGS.waiting, label: objection ? 'Waits for a colleague' : label }}
        text={
          <>
            <p>
              <Sentence text={type === 'exceptions' ? approval.intent : OPENINGS[type]} />
            </p>
            {/* Holds its line while it loads, so that no button moves under a thumb. */}
            <p className="min-h-5 text-sm text-muted">
              {expireMinutes !== undefined && (
                <>
                  {lapse} <Until at={new Date(Date.parse(askedAt) + expireMinutes * 60_000)} /> if nobody answers.
                </>
              )}
            </p>
          </>
        }
      >
        <Request approval={approval} />
      </Banner>
    </div>
  );
}
