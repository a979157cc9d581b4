import type { ReactNode } from 'react';
import { TabLinks } from '../links.tsx';

const TABS = [
  { href: '/evals', label: 'Suites' },
  { href: '/evals/runs', label: 'Runs' },
  { href: '/evals/compare', label: 'Compare' },
  { href: '/evals/profiles', label: 'Profiles' },
];

export default function EvalsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="mx-auto max-w-5xl space-y-5">
      <nav aria-label="Evals" className="-mt-2 flex flex-wrap gap-0.5 border-b pb-3">
        <TabLinks tabs={TABS} />
      </nav>
      {children}
    </div>
  );
}
