import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice } from './tone.tsx';

interface Props {
  title: string;
  text: ReactNode;
  children?: ReactNode;
}

export function PageTitle({ title, text, children }: Props): ReactNode {
  return (
    <div className="flex gap-x-6 gap-y-3 pb-2 max-sm:flex-col sm:items-start">
      <div className="min-w-0 flex-1">
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        <p className="mt-1 text-muted">{text}</p>
      </div>
      {children}
    </div>
  );
}

export function Section({ title, text, children }: Props): ReactNode {
  return (
    <section aria-label={title} className="card space-y-4 p-5 [&>:has(+:is(ul,ol,div):empty:last-child)]:mb-0">
      <div>
        <h2 className="font-semibold">{title}</h2>
        <p className="mt-1 text-sm text-muted">{text}</p>
      </div>
      {children}
    </section>
  );
}

export function ReadOnlyNotice(): ReactNode {
  return (
    <Notice tone="neutral" icon={Lock}>
      Only a maintainer or an owner of your team can change this.
    </Notice>
  );
}
