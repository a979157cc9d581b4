import { type ApprovalRequest, type Decision, type EventBody, type Person } from '@warrant/protocol';
import { appendingBy } from '../loop/appending.ts';
import type { Ports } from '../loop/ports.ts';

const WARRANT: Person = { id: 'warrant', name: 'Warrant' };

/** Exceptions change no file, and refusing them would fail every fix that must change an old expectation. */
const decisionOn = ({ subject }: ApprovalRequest): Decision =>
  subject.type === 'exceptions'
    ? { decision: 'approve', scope: 'once', comment: 'Allowed unread: nobody attends this task.' }
    : { decision: 'deny', scope: 'once', comment: 'Nobody attends this task.' };

/** Number 0 is no entry of the inbox. */
const answerTo = (approval: ApprovalRequest): EventBody => ({
  type: 'input.received',
  number: 0,
  input: { type: 'decision', approval: approval.id, ...decisionOn(approval) },
  by: WARRANT,
});

/** The same ports, where a trial's approvals are decided as they are logged: none is ever pending, so nobody is told. */
export function unattended(ports: Ports): Ports {
  const { log, knowledge } = ports;
  if (!log.state.submission.trial) return ports;
  return {
    ...ports,
    // The agent is answered as in any task, and nothing is stored.
    knowledge: knowledge && { ...knowledge, propose: async () => true },
    log: appendingBy(log, (events, pack) => {
      const asked = events.flatMap((event) => (event.type === 'approval.requested' ? [event.approval] : []));
      return log.append([...events, ...asked.map(answerTo)], pack);
    }),
  };
}
