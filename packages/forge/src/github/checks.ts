import { cut } from '@warrant/protocol';
import { PAGE } from '../answers.ts';
import { ciOf, isOwnStatus, plainLog } from '../ci.ts';
import { isForgeError } from '../failure.ts';
import type { Forge, Job } from '../interface.ts';
import type { Client, Reach } from './client.ts';

const ACTIONS = 'github-actions';

/** Any other has failed. */
const CONCLUSIONS: Record<string, Job['state']> = {
  success: 'passed',
  neutral: 'skipped',
  skipped: 'skipped',
  cancelled: 'cancelled',
  stale: 'cancelled',
};
const STATES: Record<string, Job['state']> = { success: 'passed', pending: 'pending' };

async function checkRuns({ github, at }: Reach, ref: string): Promise<Job[]> {
  // Read first: a suite that ends between the two reads then still counts as running.
  const suites = await github.paginate(github.checks.listSuitesForRef, { ...at, ref, per_page: PAGE });
  const runs = await github.paginate(github.checks.listForRef, { ...at, ref, filter: 'latest', per_page: PAGE });
  // A workflow that is started twice for one commit may cancel its first run.
  const isSuperseded = (run: (typeof runs)[number]): boolean =>
    run.conclusion === 'cancelled' && runs.some(({ id, name }) => name === run.name && id > run.id);
  const jobs = runs
    .filter((run) => !isSuperseded(run))
    .map((run): Job => ({
      id: `${run.app?.slug === ACTIONS ? 'job' : 'check'}:${run.id}`,
      name: run.name,
      state: run.status === 'completed' ? (CONCLUSIONS[run.conclusion ?? ''] ?? 'failed') : 'pending',
      url: run.html_url,
      description: run.output.title ?? undefined,
    }));
  // A job that needs another has no check run until that one ends, and a workflow that cannot be read never has one.
  // Other Apps are given a suite for every push, and leave it queued for ever.
  const unseen = suites.flatMap(({ id, app, status, conclusion, latest_check_runs_count: count }): Job[] => {
    const suite = { id: `suite:${id}`, name: 'GitHub Actions', url: null };
    if (app?.slug !== ACTIONS) return [];
    if (status !== 'completed')
      return jobs.some(({ state }) => state === 'pending') ? [] : [{ ...suite, state: 'pending' }];
    const neverRan = count === 0 && (conclusion === 'startup_failure' || conclusion === 'failure');
    return neverRan ? [{ ...suite, state: 'failed', description: 'A workflow could not be started.' }] : [];
  });
  return [...jobs, ...unseen];
}

async function statuses({ github, at }: Reach, ref: string): Promise<Job[]> {
  const newestFirst = await github.paginate(github.repos.listCommitStatusesForRef, { ...at, ref, per_page: PAGE });
  const latest = new Map(newestFirst.toReversed().map((status) => [status.context.toLowerCase(), status]));
  return [...latest.values()]
    .filter(({ context }) => !isOwnStatus(context))
    .map(({ id, context, state, target_url: url, description }) => ({
      id: `status:${id}`,
      name: context,
      state: STATES[state] ?? 'failed',
      url,
      description: description ?? undefined,
    }));
}

/** Null once it has expired, or without the permission for Actions. What follows the last error is only clean-up. */
async function actionsLog({ github, at }: Reach, id: number): Promise<string | null> {
  const answer = await github.actions.downloadJobLogsForWorkflowRun({ ...at, job_id: id }).catch((error: unknown) => {
    if (isForgeError(error) && !error.passing) return null;
    throw error;
  });
  if (!answer) return null;
  const log = answer.data instanceof ArrayBuffer ? new TextDecoder().decode(answer.data) : String(answer.data);
  const error = log.lastIndexOf('##[error]');
  return error < 0 || !log.includes('\n', error) ? log : log.slice(0, log.indexOf('\n', error));
}

async function report({ github, at }: Reach, id: number): Promise<string> {
  const {
    title,
    summary,
    text,
    annotations_count: count,
  } = (await github.checks.get({ ...at, check_run_id: id })).data.output;
  const notes =
    count > 0 ? (await github.checks.listAnnotations({ ...at, check_run_id: id, per_page: PAGE })).data : [];
  const lines = notes.map(({ path, start_line: line, message }) => `${path}:${line}: ${message ?? ''}`);
  return [title, summary, text, ...lines].filter(Boolean).join('\n');
}

export const checks = (client: Client): Pick<Forge, 'setStatus' | 'ci' | 'jobLog'> => ({
  async setStatus(repo, sha, { name, state, description, url }) {
    const { github, at } = await client.on(repo);
    // GitHub refuses a description with a character of four bytes.
    const words = cut(description.replace(/[\u{10000}-\u{10ffff}]/gu, ''), 140);
    await github.repos.createCommitStatus({ ...at, sha, state, context: name, description: words, target_url: url });
  },
  async ci(repo, commit) {
    const reach = await client.on(repo);
    return ciOf([...(await checkRuns(reach, commit)), ...(await statuses(reach, commit))]);
  },
  async jobLog(repo, job) {
    const [kind, id] = job.id.split(':');
    if (kind !== 'job' && kind !== 'check') return job.description ?? '';
    const reach = await client.on(repo);
    return plainLog((kind === 'job' && (await actionsLog(reach, Number(id)))) || (await report(reach, Number(id))));
  },
});
