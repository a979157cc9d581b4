'use client';

import Link, { useLinkStatus } from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';

/** Inside a link: a bar along the top of the window while its page loads. */
export function LinkProgress(): ReactNode {
  return useLinkStatus().pending && <span className="fixed inset-x-0 top-0 z-50 h-0.5 animate-pulse bg-busy" />;
}

export const MENU_ITEM =
  'flex w-full items-center gap-2 rounded-md px-2 py-2 text-left text-sm hover:bg-subtle sm:py-1.5';

/** It closes the popover that it is in. */
export function MenuLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link
      href={href}
      prefetch={false}
      className={MENU_ITEM}
      onClick={({ currentTarget }) => currentTarget.closest<HTMLElement>('[popover]')?.hidePopover()}
    >
      {children}
    </Link>
  );
}

/** The pages of one part of the app. The last whose address begins the page's is the open one. */
export function TabLinks({ tabs }: { tabs: { href: string; label: string }[] }): ReactNode {
  const path = usePathname();
  const current = tabs.findLast(({ href }) => path.startsWith(href));
  return tabs.map(({ href, label }) => (
    <Link
      key={href}
      href={href}
      prefetch={false}
      aria-current={href === current?.href ? 'page' : undefined}
      className="rounded-md px-2.5 py-1.5 text-sm font-medium whitespace-nowrap text-muted hover:text-ink aria-[current]:bg-ink/7 aria-[current]:text-ink"
    >
      {label}
      <LinkProgress />
    </Link>
  ));
}
