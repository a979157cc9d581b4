'use client';

import { useMutation } from '@tanstack/react-query';
import type { TeamSummary } from '@warrant/db';
import { aRole } from '@warrant/protocol';
import { ArrowLeftRight, ChevronDown, KeyRound, Server, UserRound, Users } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { MENU_ITEM, MenuLink } from './links.tsx';

const PLACES = [
  { href: '/account', label: 'Account', icon: UserRound },
  { href: '/settings/people', label: 'People', icon: Users },
  { href: '/settings/tokens', label: 'API tokens', icon: KeyRound },
];
const OPERATORS = [...PLACES, { href: '/admin', label: 'Installation', icon: Server }];

/** Loads `next` afresh, so that nothing of the old team stays in the page. */
export function SwitchTeam({
  team,
  next,
  className,
}: {
  team: TeamSummary;
  next: string;
  className: string;
}): ReactNode {
  const move = useMutation(api.account.switchTeam.mutationOptions({ onSuccess: () => location.assign(next) }));
  return (
    <>
      <button type="button" className={className} disabled={move.isPending} onClick={() => move.mutate(team)}>
        <ArrowLeftRight /> Switch to {team.name}
      </button>
      <Failure error={move.error} />
    </>
  );
}

export function AccountMenu(): ReactNode {
  const { name, role, operator, team, teams } = useViewer();
  const id = useId();
  const others = teams.filter((each) => each.id !== team.id);
  return (
    <>
      <Button variant="quiet" popoverTarget={id} className="px-1! lg:px-2!">
        <span aria-hidden className="flex size-6 items-center justify-center rounded-full bg-ink/10 text-xs text-ink">
          {Array.from(name)[0]?.toUpperCase()}
        </span>
        <span className="sr-only">{name} in </span>
        <span className="max-w-36 truncate max-lg:sr-only">{team.name}</span>
        <ChevronDown className="max-lg:hidden" />
      </Button>
      <div
        id={id}
        popover="auto"
        className="card inset-auto top-12 right-[max(0.75rem,50vw-36rem)] w-64 divide-y text-ink shadow-lg"
      >
        <div className="px-3 py-2.5 text-sm">
          <p className="font-medium">{name}</p>
          <p className="text-muted">
            You are {aRole(role)} in {team.name}.
          </p>
        </div>
        <div className="p-1">
          {(operator ? OPERATORS : PLACES).map(({ href, label, icon: Icon }) => (
            <MenuLink key={href} href={href}>
              <Icon /> {label}
            </MenuLink>
          ))}
        </div>
        {others.length > 0 && (
          <div className="max-h-72 overflow-y-auto p-1">
            {others.map((other) => (
              <SwitchTeam key={other.id} team={other} next="/" className={MENU_ITEM} />
            ))}
          </div>
        )}
      </div>
    </>
  );
}
