import { Redis } from 'ioredis';

/**
 * Reconnects for ever. With `patient`, commands wait for that; without, they fail at once while Redis is away.
 * With `batched`, they leave together and in order, once the caller's more urgent work is under way.
 */
export function openRedis(url: string, { patient, batched }: { patient: boolean; batched?: boolean }): Redis {
  const redis = new Redis(url, {
    maxRetriesPerRequest: patient ? null : 0,
    enableAutoPipelining: batched,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
  });
  // Each command reports its own failure.
  redis.on('error', () => {});
  return redis;
}

/** Several installations can share one Redis. */
export const prefixOf = (installation: string): string => `warrant:${installation}`;
