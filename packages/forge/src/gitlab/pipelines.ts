import { cut } from '@warrant/protocol';
import { PAGE } from '../answers.ts';
import { ciOf, isOwnStatus, plainLog } from '../ci.ts';
import { absent, isForgeError } from '../failure.ts';
import type { Forge, Job } from '../interface.ts';
import type { Client } from './client.ts';

const ENDED: Record<string, Job['state']> = {
  success: 'passed',
  failed: 'failed',
  canceled: 'cancelled',
  skipped: 'skipped',
};
const STATES = { pending: 'running', success: 'success', failure: 'failed', error: 'failed' } as const;

/** A manual job that may not fail holds its pipeline up until someone starts it. */
function stateOf(status: string, mayFail: boolean): Job['state'] {
  if (mayFail && ['failed', 'canceled', 'manual'].includes(status)) return 'skipped';
  return ENDED[status] ?? 'pending';
}

export const pipelines = (gitlab: Client): Pick<Forge, 'setStatus' | 'ci' | 'jobLog'> => ({
  async setStatus(repo, commit, { name, state, description, url }) {
    const fields = { name, description: cut(description, 255), targetUrl: url };
    await gitlab.Commits.editStatus(repo, commit, STATES[state], fields).catch((error: unknown) => {
      // It is running already.
      if (!isForgeError(error, 'invalid') || !error.message.includes('Cannot transition status')) throw error;
    });
  },
  // A pipeline's own status will not do, since Warrant's status becomes one of its jobs.
  async ci(repo, commit) {
    const newestFirst = await gitlab.Pipelines.all(repo, { sha: commit, perPage: PAGE });
    const latest = [
      ...new Map(newestFirst.toReversed().map((each) => [`${each.ref} ${each.source === 'external'}`, each])).values(),
    ];
    const paged = { all: false, perPage: PAGE };
    const statuses = (await gitlab.Commits.allStatuses(repo, commit, paged)).filter(({ name }) => !isOwnStatus(name));
    const jobs = latest.flatMap(({ id, status, source, web_url: page }): Job[] => {
      const own = statuses.filter((each) => each.pipeline_id === id);
      if (own.length === 0 && source !== 'external') {
        const description = status === 'failed' ? 'The pipeline failed before it had a job.' : undefined;
        return [{ id: `pipeline:${id}`, name: 'Pipeline', state: stateOf(status, false), url: page, description }];
      }
      return own.map((job) => ({
        id: `job:${job.id}`,
        name: job.name,
        state: stateOf(job.status, job.allow_failure),
        url: job.target_url || page,
        description: job.description ?? undefined,
      }));
    });
    return ciOf(jobs);
  },
  async jobLog(repo, job) {
    const [kind, id] = job.id.split(':');
    // A status from outside, or a job that starts another pipeline, has no log.
    const log = kind === 'job' && (await gitlab.Jobs.showLog(repo, Number(id)).catch(absent));
    return plainLog(log || (job.description ?? ''));
  },
});
