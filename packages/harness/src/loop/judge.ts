import { randomUUID } from 'node:crypto';
import { masker } from '@warrant/policy';
import { type Claim, type EventBody, type Evidence, isCheck, listed, passedInCi } from '@warrant/protocol';
import { completeClaim, type Examination } from '../check/claim.ts';
import { openCase } from '../verifier/case.ts';
import { bindingOf } from '../verifier/exceptions.ts';
import { mapProof } from '../verifier/proof-map.ts';
import { review } from '../verifier/reviewer.ts';
import { describeVerdict } from '../verifier/verdict.ts';
import { type Question, verify } from '../verifier/verify.ts';
import { logPolicy } from './begin.ts';
import { priceOf } from './consult.ts';
import { afterAttempt, ending } from './outer-loop.ts';
import type { Ports } from './ports.ts';
import type { Session } from './session.ts';

function questionOf({ log: { state }, site }: Ports, tree: string, claim: Claim): Question {
  const standing = state.approvals.filter(
    ({ id, status }) => status === 'approved' || state.spent.denials.includes(id),
  );
  return {
    contract: state.contract,
    tree,
    claim,
    signOffs: state.signOffs,
    decisions: standing,
    secrets: site.secrets,
    passedInCi: passedInCi(state),
  };
}

/** Has the verifier judge the saved tree, and logs what follows from its verdict. */
export async function judge(session: Session, call: string | null, claim: Claim): Promise<void> {
  const { log, site } = session.ports;
  await logPolicy(session.ports);
  // Only containers are dear to remove, and a removal that waited would fall into a benchmark's timing.
  if (site.driver.name !== 'docker' || log.state.contract.kind === 'performance') return decide(session, call, claim);
  return session.grounds.runs.removals.postponeDuring(() => decide(session, call, claim));
}

async function decide(session: Session, call: string | null, claim: Claim): Promise<void> {
  const { log } = session.ports;
  const { state } = log;
  const tree = state.tree ?? session.grounds.project.tree;
  const examine = async (made: Claim): Promise<Examination> => {
    const opened = await openCase(questionOf(session.ports, tree, made), session.grounds);
    return { judged: opened, ...(await verify(opened)) };
  };
  const {
    judged,
    evidence: bare,
    judgements,
  } = await (isCheck(state.submission) ? completeClaim(claim, examine) : examine(claim));

  // After an approval or a sign-off the tree is the same, and so are its proof map and its review.
  const earlier = state.evidence?.tree === tree && state.evidence.verdict !== 'rejected' ? state.evidence : null;
  const worthReading = bare.verdict !== 'rejected' && bare.files.length > 0;
  const { profile } = state.submission;
  const [hunks, opinion] = await Promise.all([
    mapProof(judged, earlier?.hunks ?? [], worthReading && !earlier ? profile.proofSeconds : 0),
    // Its cost was counted when it was asked.
    (earlier?.review && { ...earlier.review, usd: undefined }) ??
      (worthReading && call !== null && profile.reviewer ? askReviewer(session, bare) : null),
  ]);
  const evidence: Evidence = { ...bare, hunks, review: opinion, runs: judged.runs() };

  const verificationsLeft = state.budget.verifications - state.spent.verifications - 1;
  const answer = (ok: boolean): EventBody[] =>
    call === null
      ? []
      : [
          {
            type: 'tool.finished',
            call,
            result: { ok, text: describeVerdict(evidence, judgements, verificationsLeft) },
          },
        ];
  const events: EventBody[] = [{ type: 'verification.finished', evidence }];
  if (evidence.verdict === 'waiting') {
    const { exceptions } = evidence;
    const intent = `Allow the changes to ${listed(exceptions.map(({ path }) => path))}. Everything else is proven.`;
    const approval = { id: randomUUID(), call: null, intent, binding: bindingOf(exceptions, judged.changes) };
    events.push({ type: 'approval.requested', approval: { ...approval, subject: { type: 'exceptions', exceptions } } });
  } else if (evidence.verdict === 'rejected' && call !== null && verificationsLeft > 0) {
    events.push(...answer(false));
  } else if (evidence.verdict === 'rejected' && call !== null) {
    const paths = evidence.files.map(({ path }) => path);
    events.push(
      ...answer(false),
      ...afterAttempt(state, { ending: 'rejected', reason: evidence.reason, approach: claim.summary, paths }),
    );
  } else {
    events.push(...answer(evidence.verdict !== 'rejected'), ending(evidence.verdict, 'verdict', evidence.reason));
  }
  await log.append(events);
  if (log.state.sandbox !== state.sandbox) await session.workspace.discard(state.sandbox);
}

async function askReviewer({ ports, grounds }: Session, evidence: Evidence): Promise<Evidence['review']> {
  const model = await ports.model(ports.log.state.model);
  if (model.identity.replay) return null;
  const patch = await grounds.trees.patch(evidence.baseTree, evidence.tree);
  return review(
    model,
    ports.log.state.contract,
    masker(ports.site.secrets).text(patch.toString()),
    priceOf(ports.terms, model),
    ports.signal,
  );
}

/** Spends more time on the hunks that the proof map has not tried. */
export async function extendProof(session: Session, seconds: number): Promise<void> {
  const { log } = session.ports;
  const { evidence } = log.state;
  if (!evidence) throw new Error('There is no evidence whose proof map could be extended.');
  const known = new Set(evidence.runs.map(({ id }) => id));
  try {
    const judged = await openCase(questionOf(session.ports, evidence.tree, evidence.claim), session.grounds);
    const hunks = await mapProof(judged, evidence.hunks, seconds);
    await log.append([{ type: 'proof.extended', hunks, runs: judged.runs().filter(({ id }) => !known.has(id)) }]);
  } catch (error) {
    // The task has its outcome, which a fault here must not replace.
    session.ports.signal.throwIfAborted();
    const text = `The proof map could not be extended: ${error instanceof Error ? error.message : String(error)}`;
    await log.append([
      { type: 'proof.extended', hunks: evidence.hunks, runs: [] },
      { type: 'warning.raised', text },
    ]);
  }
}
