import type { MergeRequestSchema } from '@gitbeaker/core';
import { cut } from '@warrant/protocol';
import { z } from 'zod';
import { PAGE } from '../answers.ts';
import { isForgeError } from '../failure.ts';
import type { Forge, PullRequest } from '../interface.ts';
import { accountOf, type Client, withoutQuickActions } from './client.ts';
import { pagesFor } from './projects.ts';

type Part = Pick<
  Forge,
  'findPullRequest' | 'pullRequest' | 'pullRequests' | 'openPullRequest' | 'updatePullRequest' | 'setLabel'
>;

/** A draft is a merge request whose title starts so. */
const DRAFT = /^(\s*(draft:|\[draft\]|\(draft\)))+\s*/i;
const titled = (title: string, draft: boolean): string =>
  cut(`${draft ? 'Draft: ' : ''}${title.replace(DRAFT, '')}`, 255);

/** `merge_user` replaces `merged_by`, and the client's types lack it. */
const User = z.object({ id: z.number(), username: z.string() });

function pullOf(data: MergeRequestSchema): PullRequest {
  const { iid: number, state, sha } = data;
  const by = User.safeParse(data.merge_user).data ?? data.merged_by;
  // A fast-forward makes no merge commit.
  const commit = data.merge_commit_sha ?? data.squash_commit_sha ?? sha;
  return {
    number,
    url: data.web_url,
    title: data.title.replace(DRAFT, ''),
    body: data.description ?? '',
    author: accountOf(data.author),
    // It is `locked` while it is being merged.
    state: state === 'merged' || state === 'closed' ? state : 'open',
    draft: data.draft,
    head: { branch: data.source_branch, commit: sha, ref: `refs/merge-requests/${number}/head` },
    base: { branch: data.target_branch },
    fork: data.source_project_id !== data.target_project_id,
    labels: data.labels.map((label) => (typeof label === 'string' ? label : label.name)),
    conflicts: ['can_be_merged', 'cannot_be_merged'].includes(data.merge_status) ? data.has_conflicts : null,
    merge: state === 'merged' ? { commit, by: by ? accountOf(by) : null, at: data.merged_at ?? data.updated_at } : null,
  };
}

export function mergeRequests({ MergeRequests: requests }: Client): Part {
  const pullRequest = async (repo: string, number: number): Promise<PullRequest> =>
    pullOf(await requests.show(repo, number));

  async function findPullRequest(repo: string, branch: string): Promise<PullRequest | null> {
    const listed = await requests.all({ projectId: repo, sourceBranch: branch, perPage: PAGE });
    const own = listed.map(pullOf).filter(({ fork }) => !fork);
    const found = own.find(({ state }) => state === 'open') ?? own[0];
    return found ? pullRequest(repo, found.number) : null;
  }

  return {
    pullRequest,
    findPullRequest,
    async pullRequests(repo, limit = PAGE) {
      const listed = await requests.all({
        projectId: repo,
        state: 'opened',
        orderBy: 'updated_at',
        ...pagesFor(limit),
      });
      return listed.slice(0, limit).map(pullOf);
    },
    async openPullRequest(repo, { head, base, title, body, draft }) {
      try {
        return pullOf(
          await requests.create(repo, head, base, titled(title, draft), { description: withoutQuickActions(body) }),
        );
      } catch (error) {
        const found = isForgeError(error, 'invalid') && (await findPullRequest(repo, head));
        if (found && found.state === 'open') return found;
        throw error;
      }
    },
    async updatePullRequest(repo, number, changes) {
      const old = await pullRequest(repo, number);
      const title = titled(changes.title ?? old.title, changes.draft ?? old.draft);
      return pullOf(
        await requests.edit(repo, number, { title, description: changes.body && withoutQuickActions(changes.body) }),
      );
    },
    async setLabel(repo, number, label, on) {
      await requests.edit(repo, number, on ? { addLabels: label } : { removeLabels: label });
    },
  };
}
