import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning, ProcessRecord } from '@warrant/servers/process-record';
import { writePrivateFile } from '@warrant/servers/secret-file';
import { z } from 'zod';

/** What a running supervisor tells the other commands. */
const Instance = z.object({
  supervisor: ProcessRecord,
  url: z.string(),
  /** Reaches the web app from this machine, without any proxy in front of it. */
  localUrl: z.string(),
  /** Only for the private server: an operator's own DATABASE_URL is never written down. */
  databaseUrl: z.string().optional(),
});
export type Instance = z.infer<typeof Instance>;

export type ChildName = 'web' | 'worker' | 'postgres' | 'redis';

/** The supervisor's part of the data folder. */
export class Home {
  readonly folder: string;
  readonly secret: string;
  readonly token: string;
  readonly publicKey: string;
  readonly postgres: string;
  readonly redis: string;
  readonly logs: string;
  readonly run: string;
  readonly claims: string;
  readonly instance: string;

  constructor(folder: string) {
    this.folder = folder;
    this.secret = join(folder, 'secret');
    this.token = join(folder, 'token');
    this.publicKey = join(folder, 'signing-key.pub');
    this.postgres = join(folder, 'postgres');
    this.redis = join(folder, 'redis');
    this.logs = join(folder, 'logs');
    this.run = join(folder, 'run');
    this.claims = join(this.run, 'claims');
    this.instance = join(this.run, 'instance.json');
  }

  record(child: ChildName): string {
    return join(this.run, `${child}.json`);
  }

  log(child: ChildName): string {
    return join(this.logs, `${child}.log`);
  }

  announce(instance: Instance): void {
    writePrivateFile(this.instance, JSON.stringify(instance));
  }

  runningInstance(): Instance | undefined {
    try {
      const instance = Instance.parse(JSON.parse(readFileSync(this.instance, 'utf8')));
      return isRunning(instance.supervisor) ? instance : undefined;
    } catch {
      return undefined;
    }
  }
}
