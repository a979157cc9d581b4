import type { Obstacle, WorkerState } from '@warrant/db';
import type { ReactNode } from 'react';
import { Meter } from '#ui/meter.tsx';
import { Ago } from '#ui/time.tsx';
import { Badge, type Tone } from '#ui/tone.tsx';

const OBSTACLES: Record<Obstacle, [Tone, string]> = {
  slots: ['busy', 'All slots in use'],
  memory: ['warn', 'Short of memory'],
  cpu: ['warn', 'Machine overloaded'],
  disk: ['bad', 'Disk full'],
  engine: ['bad', 'Docker away'],
};

export const megabytes = (mb: number): string => (mb < 1024 ? `${Math.round(mb)} MB` : `${(mb / 1024).toFixed(1)} GB`);

function condition({ alive, obstacle }: WorkerState): [Tone, string] {
  if (!alive) return ['bad', 'Silent'];
  return obstacle ? OBSTACLES[obstacle] : ['good', 'Has room'];
}

export function Figure({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0">
      <dt className="text-xs text-muted">{label}</dt>
      <dd className="tabular-nums">{children}</dd>
    </div>
  );
}

export function WorkerRow({ worker }: { worker: WorkerState }): ReactNode {
  const { id, driver, alive, seenAt, running, report } = worker;
  const [tone, words] = condition(worker);
  return (
    <li className="space-y-2 py-3 text-sm first:pt-0 last:pb-0">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="font-mono font-medium break-all">{id}</span>
        <Badge tone={tone}>{words}</Badge>
        <span className="text-muted sm:ml-auto">
          {driver}
          {report && `, Warrant ${report.version}`}
          {alive ? report && ', started ' : ', last seen '}
          {alive ? report && <Ago at={report.startedAt} /> : <Ago at={seenAt.toISOString()} />}
        </span>
      </div>
      {alive && report && (
        <dl className="grid grid-cols-2 gap-x-6 gap-y-2 sm:grid-cols-5">
          <Figure label="Tasks">
            {running} of {report.slots}
            <Meter share={running / report.slots} />
          </Figure>
          <Figure label="Its own memory">{megabytes(report.residentMb)}</Figure>
          <Figure label="Free memory">{megabytes(report.freeMemoryMb)}</Figure>
          <Figure label="Free disk">{megabytes(report.freeDiskMb)}</Figure>
          <Figure label="Load per core">{report.loadPerCore.toFixed(1)}</Figure>
        </dl>
      )}
    </li>
  );
}
