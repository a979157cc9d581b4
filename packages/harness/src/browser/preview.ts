import type { Trees } from '@warrant/git';
import { masker } from '@warrant/policy';
import { messageOf, type Project, type Start } from '@warrant/protocol';
import type { Command, Sandbox } from '@warrant/sandbox/interface';
import type { Site } from '../loop/ports.ts';
import { prepareApplication, startApplication } from '../workspace/application.ts';
import { Environments } from '../workspace/environments.ts';
import { startServices } from '../workspace/services.ts';

export interface PreviewPlan {
  site: Site;
  project: Project;
  start: Start;
  trees: Trees;
  tree: string;
  signal: AbortSignal;
  /** Told what it is doing, for the person who waits. */
  onProgress: (doing: string) => void;
}

/** A fresh sandbox with no network, where the application runs on a saved tree. What it throws is for a person to read. */
export async function openPreview({
  site,
  project,
  start,
  trees,
  tree,
  signal,
  onProgress,
}: PreviewPlan): Promise<Sandbox> {
  const environments = new Environments(site, project, trees, signal, {
    started: async () => onProgress('Installing its dependencies'),
    output: () => {},
    finished: async () => {},
  });
  // Nothing that a page shows can be masked, so the application gets no secret.
  const withheld = Object.fromEntries(site.secrets.filter(({ use }) => use === 'all').map(({ name }) => [name, '']));
  let sandbox: Sandbox | undefined;
  try {
    const recipe = await environments.recipeFor(tree);
    const equip = (command: Command): Command =>
      environments.equip({ ...command, env: { ...withheld, ...command.env } }, recipe);
    sandbox = await environments.open(tree, { environment: await environments.forTree(tree) });
    onProgress(`Running \`${start.command}\``);
    const failure =
      (await startServices(sandbox, project.settings.services, equip, signal)) ??
      (await prepareApplication(sandbox, project.settings.prepare, { equip, signal })) ??
      (await startApplication(sandbox, start, { equip, signal }));
    if (failure) throw new Error(failure);
    return sandbox;
  } catch (cause) {
    await sandbox?.destroy().catch(() => {});
    throw new Error(masker(site.secrets).text(messageOf(cause)), { cause });
  }
}
