import { EngineAway } from '@warrant/sandbox';
import type { Services } from './services.ts';

/** Whether the sandboxes' engine answered when it was last asked. The log tells of each change. */
export class EngineWatch {
  isAway = false;

  constructor(private readonly services: Pick<Services, 'driver' | 'logger'>) {}

  async look(): Promise<void> {
    const { driver, logger } = this.services;
    try {
      await driver.checkEngine?.();
      if (this.isAway) logger.warn('The Docker engine answers again');
      this.isAway = false;
    } catch (error) {
      if (!(error instanceof EngineAway)) throw error;
      if (!this.isAway) logger.warn(`${error.message} Until then this worker takes no task.`);
      this.isAway = true;
    }
  }
}
