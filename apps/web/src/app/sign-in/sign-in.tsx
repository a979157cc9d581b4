'use client';

import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Ways } from '#server/sign-in/providers.ts';
import { buttonStyle } from '#ui/button.tsx';
import { Loading } from '#ui/empty.tsx';
import { Command } from '#ui/output.tsx';
import { Notice } from '#ui/tone.tsx';
import { attempt, troubleOf } from './attempt.ts';
import { PastedLink } from './pasted-link.tsx';
import { AddressForm, Providers } from './ways-in.tsx';

interface Props {
  code: string | undefined;
  /** The word that a provider's sign-in came back with. */
  error: string | undefined;
  next: string;
  signedIn: boolean;
  ways: Ways;
}

/** The code is spent by a script's POST, so that a chat's preview of the link leaves it unused. */
export function SignIn({ code, error, next, signedIn, ways }: Props): ReactNode {
  const [trouble, setTrouble] = useState(error ? troubleOf(error) : null);
  const tried = useRef(false);

  useEffect(() => {
    if (!code || tried.current) return;
    tried.current = true;
    void attempt('link', { code }).then((found) =>
      !found || (signedIn && found === troubleOf('spent')) ? location.replace(next) : setTrouble(found),
    );
  }, [code, next, signedIn]);

  if (code && !trouble) return <Loading>Signing you in…</Loading>;
  return (
    <>
      {trouble && <Notice tone="bad">{trouble}</Notice>}
      {signedIn ? (
        <a href="/account" className={buttonStyle()}>
          Back to your account
        </a>
      ) : (
        <>
          <Providers ways={ways} next={next} />
          <AddressForm ways={ways} next={next} />
          <div className="space-y-3 not-first:border-t not-first:pt-4">
            <p className="text-sm text-muted">
              If you run this server, <code>warrant link</code> prints a sign-in link. In a clone, that is:
            </p>
            <Command text="npm run -s warrant -- link" />
            <PastedLink />
          </div>
        </>
      )}
    </>
  );
}
