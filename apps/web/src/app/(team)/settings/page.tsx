import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { type ProviderView, viewProvider } from '#server/provider.ts';
import { requireCaller } from '#server/session.ts';
import { buttonStyle } from '#ui/button.tsx';
import { ProviderForm } from '../provider-form.tsx';
import { SampleOffer } from '../sample-offer.tsx';
import { SignOut } from './sign-out.tsx';

export const metadata: Metadata = { title: 'Settings' };

function describe(provider: ProviderView | null): string {
  if (!provider)
    return 'None is connected, and the agent needs one for your own tasks. The samples, and checks of a change, do not.';
  const using = `Your team's tasks use ${provider.model}${provider.baseUrl ? ` at ${provider.baseUrl}` : ''}`;
  return provider.source === 'team' || !provider.simple
    ? `${using}.`
    : `${using}, which the server was started with. A model saved here takes its place.`;
}

export default async function SettingsPage(): Promise<ReactNode> {
  const caller = await requireCaller();
  const provider = await viewProvider(caller);
  return (
    <div className="mx-auto max-w-2xl space-y-4">
      <h1 className="pb-2 text-xl font-semibold tracking-tight">Settings</h1>
      <section className="card p-5">
        <h2 className="font-semibold">Model</h2>
        <p className="mt-1 text-sm text-muted not-last:mb-4">
          {describe(provider)}{' '}
          <Link href="/settings/models" className="link">
            More providers, fallbacks and tests
          </Link>
        </p>
        {provider?.simple !== false && <ProviderForm saved={provider?.source === 'team' ? provider : null} />}
      </section>
      <section className="card flex items-center justify-between gap-4 p-5">
        <div>
          <h2 className="font-semibold">Notifications</h2>
          <p className="mt-1 text-sm text-muted">Push on your phone, email and chat webhooks.</p>
        </div>
        <Link href="/settings/notifications" className={buttonStyle()}>
          Set up
        </Link>
      </section>
      <SampleOffer />
      <section className="card flex items-center justify-between gap-4 p-5">
        <div>
          <h2 className="font-semibold">Account</h2>
          <p className="mt-1 text-sm text-muted">
            Signed in as {caller.actor.name}, {caller.actor.role} of this team.{' '}
            <Link href="/account" className="link">
              Your password, sessions and teams
            </Link>
          </p>
        </div>
        <SignOut />
      </section>
    </div>
  );
}
