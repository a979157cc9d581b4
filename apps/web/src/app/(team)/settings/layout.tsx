import type { ReactNode } from 'react';
import { TabLinks } from '../links.tsx';

const TABS = [
  { href: '/settings', label: 'General' },
  { href: '/settings/people', label: 'People' },
  { href: '/settings/models', label: 'Models' },
  { href: '/settings/forges', label: 'Forges' },
  { href: '/settings/triggers', label: 'Triggers' },
  { href: '/settings/rules', label: 'Rules' },
  { href: '/settings/knowledge', label: 'Knowledge' },
  { href: '/settings/limits', label: 'Limits' },
  { href: '/settings/secrets', label: 'Secrets' },
  { href: '/settings/mcp', label: 'MCP' },
  { href: '/settings/grants', label: 'Grants' },
  { href: '/settings/notifications', label: 'Notifications' },
  { href: '/settings/webhooks', label: 'Webhooks' },
  { href: '/settings/tokens', label: 'API tokens' },
];

export default function SettingsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="mx-auto grid max-w-2xl grid-cols-1 items-start gap-x-10 gap-y-5 lg:max-w-none lg:grid-cols-[10rem_42rem] lg:justify-center">
      <nav
        aria-label="Settings"
        className="flex flex-wrap gap-0.5 max-lg:-mt-2 max-lg:border-b max-lg:pb-3 lg:sticky lg:top-6 lg:flex-col"
      >
        <TabLinks tabs={TABS} />
      </nav>
      <div>{children}</div>
    </div>
  );
}
