import type { RestEndpointMethodTypes } from '@octokit/rest';
import { cut } from '@warrant/protocol';
import { PAGE } from '../answers.ts';
import { absent, isForgeError } from '../failure.ts';
import { type Forge, ForgeError, type PullRequest, type PullRequestText } from '../interface.ts';
import { accountOf, type Client, type Reach } from './client.ts';

type Part = Pick<
  Forge,
  'findPullRequest' | 'pullRequest' | 'pullRequests' | 'openPullRequest' | 'updatePullRequest' | 'setLabel'
>;
type Whole = RestEndpointMethodTypes['pulls']['get']['response']['data'];
type Listed = RestEndpointMethodTypes['pulls']['list']['response']['data'][number];

export const MOST_BODY = 65_000;

function pullOf(data: Whole | Listed): PullRequest {
  const { number, head, base, merged_at: at, merge_commit_sha: commit } = data;
  const by = 'merged_by' in data && data.merged_by ? accountOf(data.merged_by) : null;
  return {
    number,
    url: data.html_url,
    title: data.title,
    body: data.body ?? '',
    author: accountOf(data.user),
    state: at ? 'merged' : data.state === 'open' ? 'open' : 'closed',
    draft: data.draft ?? false,
    head: { branch: head.ref, commit: head.sha, ref: `refs/pull/${number}/head` },
    base: { branch: base.ref },
    // A deleted fork's `repo` is null, whatever the types say.
    fork: head.repo?.id !== base.repo.id,
    labels: data.labels.map(({ name }) => name),
    conflicts: 'mergeable' in data && data.mergeable !== null ? !data.mergeable : null,
    // Before the merge, `merge_commit_sha` is a trial merge that is on no branch.
    merge: at && commit ? { commit, by, at } : null,
  };
}

const fitted = ({ title, body }: Partial<PullRequestText>): { title?: string; body?: string } => ({
  title: title && cut(title, 256),
  body: body && cut(body, MOST_BODY),
});

/** REST cannot change this. */
async function setDraft({ github }: Reach, id: string, draft: boolean): Promise<void> {
  const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  await github
    .graphql(`mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`, { id })
    .catch((error: unknown) => {
      if (!(error instanceof Error) || error.name !== 'GraphqlResponseError') throw error;
      const said = error.message.split('\n').slice(1).join('').replace(/^ - /, '');
      const code = /rate limit/i.test(said) ? 'rate_limited' : 'invalid';
      throw new ForgeError(code, `GitHub would not mark the pull request as ${draft ? 'a draft' : 'ready'}: ${said}`);
    });
}

export function pulls(client: Client): Part {
  async function pullRequest(repo: string, number: number): Promise<PullRequest> {
    const { github, at } = await client.on(repo);
    return pullOf((await github.pulls.get({ ...at, pull_number: number })).data);
  }
  async function findPullRequest(repo: string, branch: string): Promise<PullRequest | null> {
    const { github, at } = await client.on(repo);
    const listed = await github.paginate(github.pulls.list, {
      ...at,
      head: `${at.owner}:${branch}`,
      state: 'all',
      per_page: PAGE,
    });
    const own = listed.map(pullOf).filter(({ fork, head }) => !fork && head.branch === branch);
    const found = own.find(({ state }) => state === 'open') ?? own[0];
    return found ? pullRequest(repo, found.number) : null;
  }

  return {
    pullRequest,
    findPullRequest,
    async pullRequests(repo, limit = PAGE) {
      const { github, at } = await client.on(repo);
      const request = { ...at, state: 'open', sort: 'updated', direction: 'desc', per_page: PAGE } as const;
      const found: PullRequest[] = [];
      for await (const { data } of github.paginate.iterator(github.pulls.list, request))
        if (found.push(...data.map(pullOf)) >= limit) break;
      return found.slice(0, limit);
    },
    async openPullRequest(repo, request) {
      const { github, at } = await client.on(repo);
      try {
        const { head, base, draft } = request;
        return pullOf((await github.pulls.create({ ...at, head, base, draft, ...fitted(request) })).data);
      } catch (error) {
        const found = isForgeError(error, 'invalid') && (await findPullRequest(repo, request.head));
        if (found && found.state === 'open') return found;
        throw error;
      }
    },
    async updatePullRequest(repo, number, { draft, ...text }) {
      const reach = await client.on(repo);
      const request = { ...reach.at, pull_number: number };
      const { data } = await (text.title === undefined && text.body === undefined
        ? reach.github.pulls.get(request)
        : reach.github.pulls.update({ ...request, ...fitted(text) }));
      if (draft !== undefined && draft !== (data.draft ?? false)) await setDraft(reach, data.node_id, draft);
      return { ...pullOf(data), ...(draft !== undefined && { draft }) };
    },
    async setLabel(repo, number, name, on) {
      const { github, at } = await client.on(repo);
      const issue = { ...at, issue_number: number };
      if (on) await github.issues.addLabels({ ...issue, labels: [name] });
      else await github.issues.removeLabel({ ...issue, name }).catch(absent);
    },
  };
}
