import { listed, originOf, plural, type Project } from '@warrant/protocol';
import { EyeOff, FileDiff, GitCommitHorizontal, PackageSearch, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Output } from '#ui/output.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Step } from './step.tsx';

export const startingCommit = (project: Project): string => originOf(project).slice(0, 7);

export function WarningStep({ text }: { text: string }): ReactNode {
  return <Step icon={TriangleAlert} tone="warn" text={<Sentence text={text} />} />;
}

/** A later reading replaces the `first`, and only what it adds is news. */
export function ProjectSteps({ project, first }: { project: Project; first: Project }): ReactNode {
  const { branch, withheld, additions, gaps = [], detected, setup, warnings } = project;
  const isFirst = project === first;
  return (
    <>
      {isFirst && (
        <Step icon={GitCommitHorizontal} text="Fetched" subject={`${branch} at ${startingCommit(project)}`} />
      )}
      {isFirst && withheld && (
        <Step icon={EyeOff} text={`Left out the git history and ${plural(withheld.paths.length, 'closed file')}`}>
          <Output text={withheld.paths.join('\n')} />
        </Step>
      )}
      {isFirst && additions && additions.uncommitted.length > 0 && (
        <Step
          icon={FileDiff}
          text={`Began from the submitter's own changes to ${plural(additions.uncommitted.length, 'file')}, which the patch leaves out`}
        >
          <Output text={additions.uncommitted.join('\n')} />
        </Step>
      )}
      {isFirst && gaps.map(({ what, reason }) => <WarningStep key={what} text={`${what} cannot run. ${reason}`} />)}
      {isFirst && detected && setup && (
        <Step icon={PackageSearch} text={`Detected the setup from ${listed(detected.from)}`}>
          <Output text={setup} />
        </Step>
      )}
      {warnings
        .filter((warning) => isFirst || !first.warnings.includes(warning))
        .map((warning) => (
          <WarningStep key={warning} text={warning} />
        ))}
    </>
  );
}
