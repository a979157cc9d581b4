import { cut } from '@warrant/protocol';
import { PAGE } from '../answers.ts';
import type { Forge, Remark } from '../interface.ts';
import { marked, type Unjudged, unseen } from '../remarks.ts';
import { accountOf, type Client } from './client.ts';
import { MOST_BODY } from './pulls.ts';
import { permissionOf } from './repositories.ts';

const VERDICTS: Record<string, Remark['verdict']> = { APPROVED: 'approved', CHANGES_REQUESTED: 'changes_requested' };

/** GitHub keeps a pull request's reviews, its comments on lines and its other comments apart. */
async function everyRemark(client: Client, repo: string, number: number): Promise<Unjudged[]> {
  const { github, at } = await client.on(repo);
  const pull = { ...at, pull_number: number, per_page: PAGE };
  const reviews = await github.paginate(github.pulls.listReviews, pull);
  const onLines = await github.paginate(github.pulls.listReviewComments, pull);
  const others = await github.paginate(github.issues.listComments, { ...at, issue_number: number, per_page: PAGE });
  // A token sees its own person's unsent review.
  const unsent = new Set(reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));

  const remark = (
    kind: string,
    data: (typeof reviews | typeof onLines | typeof others)[number],
    time: string,
  ): Unjudged => ({
    id: `${kind}${data.id}`,
    author: accountOf(data.user),
    text: data.body ?? '',
    at: time,
    url: data.html_url,
    verdict: null,
    place: null,
  });
  return [
    ...reviews
      .filter(({ id, state, body }) => !unsent.has(id) && state !== 'DISMISSED' && (body || VERDICTS[state]))
      .map((data) => ({ ...remark('r', data, data.submitted_at ?? ''), verdict: VERDICTS[data.state] ?? null })),
    ...onLines
      .filter(({ pull_request_review_id: review }) => !unsent.has(review ?? 0))
      .map((data): Unjudged => ({
        ...remark('l', data, data.created_at),
        place: {
          path: data.path,
          line: data.subject_type === 'file' ? null : (data.original_line ?? data.line ?? null),
          side: data.side === 'LEFT' ? 'old' : 'new',
          commit: data.original_commit_id,
        },
      })),
    ...others.map((data) => remark('c', data, data.created_at)),
  ];
}

export const remarks = (client: Client): Pick<Forge, 'remarks' | 'comment'> => ({
  remarks: async (repo, number, cursor) =>
    unseen(await everyRemark(client, repo, number), cursor, (account) => permissionOf(client, repo, account)),
  async comment(repo, on, text) {
    const { github, at } = await client.on(repo);
    const number = 'issue' in on ? on.issue : on.pullRequest;
    await github.issues.createComment({ ...at, issue_number: number, body: marked(cut(text, MOST_BODY)) });
  },
});
