/** A request that cannot be granted. The message is for the person who made it. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: 'invalid' | 'not_found' | 'conflict' | 'forbidden',
    message: string,
  ) {
    super(message);
  }
}

/** Whether Prisma was refused a row because another has its key. */
export const isClash = (error: unknown): boolean => error instanceof Error && 'code' in error && error.code === 'P2002';
