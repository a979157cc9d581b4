'use client';

import { can, type Right } from '@warrant/protocol';
import clsx from 'clsx';
import { ChevronDown, Plus } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { type ReactNode, useId } from 'react';
import { useViewer } from '#client/api.tsx';
import { buttonStyle } from '#ui/button.tsx';
import { Logo } from '#ui/logo.tsx';
import { AccountMenu } from './account-menu.tsx';
import { LinkProgress, MenuLink } from './links.tsx';
import { Shortcuts } from './shortcuts.tsx';

interface Place {
  href: string;
  label: string;
  right?: Right;
}

const PLACES: Place[] = [
  { href: '/', label: 'Tasks' },
  { href: '/inbox', label: 'Inbox' },
  { href: '/insights', label: 'Insights' },
  { href: '/evals', label: 'Evals' },
  { href: '/audit', label: 'Audit', right: 'audit' },
  { href: '/repositories', label: 'Repositories' },
  { href: '/settings', label: 'Settings' },
];

const ABOUT_TASKS = new Set(['tasks', 'checks', 'compare', 'lookup']);
const ALWAYS_SHOWN = 2;
const PLACE =
  'rounded-md px-2 py-1.5 text-sm font-medium whitespace-nowrap text-muted sm:px-2.5 hover:text-ink aria-[current]:bg-subtle aria-[current]:text-ink';

/** The places that a narrow window has no room for. Its button names the one that is open. */
function MorePlaces({ places, current }: { places: Place[]; current: Place | undefined }): ReactNode {
  const id = useId();
  const here = places.find((place) => place === current);
  return (
    <>
      <button
        type="button"
        popoverTarget={id}
        aria-current={here ? 'page' : undefined}
        className={clsx(PLACE, 'flex items-center gap-1 lg:hidden')}
      >
        {here?.label ?? 'More'} <ChevronDown />
      </button>
      <div id={id} popover="auto" className="card inset-auto top-12 left-36 w-48 p-1 text-ink shadow-lg sm:left-64">
        {places.map(({ href, label }) => (
          <MenuLink key={href} href={href}>
            {label}
          </MenuLink>
        ))}
      </div>
    </>
  );
}

export function Navigation(): ReactNode {
  const path = usePathname();
  const viewer = useViewer();
  const places = PLACES.filter(({ right }) => !right || can(viewer, right));
  const [, part = ''] = path.split('/');
  const current = places.find(({ href }) => href === (ABOUT_TASKS.has(part) ? '/' : `/${part}`));
  return (
    <header className="border-b bg-surface">
      <nav aria-label="Main" className="mx-auto flex h-13 max-w-300 items-center gap-1 px-4 sm:px-6">
        <Link
          href="/"
          aria-label="Warrant"
          className="mr-1 flex shrink-0 items-center gap-2 font-semibold tracking-tight sm:mr-4"
        >
          <Logo className="size-6" />
          <span className="max-sm:hidden">Warrant</span>
        </Link>
        <div className="flex min-w-0 flex-1 items-center sm:gap-1">
          {places.map(({ href, label }, index) => (
            <Link
              key={href}
              href={href}
              aria-current={href === current?.href ? 'page' : undefined}
              className={clsx(PLACE, index >= ALWAYS_SHOWN && 'max-lg:hidden')}
            >
              {label}
              <LinkProgress />
            </Link>
          ))}
          <MorePlaces places={places.slice(ALWAYS_SHOWN)} current={current} />
        </div>
        <Shortcuts />
        {can(viewer, 'work') && (
          <Link href="/tasks/new" aria-label="New task" className={clsx(buttonStyle(), 'max-sm:size-9 max-sm:px-0')}>
            <Plus />
            <span className="max-sm:hidden">New task</span>
            <LinkProgress />
          </Link>
        )}
        <AccountMenu />
      </nav>
    </header>
  );
}
