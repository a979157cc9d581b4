'use client';

import { useRouter } from 'next/navigation';
import { useEffect, useTransition } from 'react';

/** Has the server render the page again, for as long as this is on it. A slow answer is waited for. */
export function KeepFresh({ everyMs = 2000 }: { everyMs?: number }): null {
  const router = useRouter();
  const [refreshing, startRefresh] = useTransition();
  useEffect(() => {
    const timer = setInterval(() => refreshing || document.hidden || startRefresh(() => router.refresh()), everyMs);
    return () => clearInterval(timer);
  }, [router, refreshing, everyMs]);
  return null;
}
