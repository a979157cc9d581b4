import { quoted } from '@warrant/runners';

export function words(...texts: string[]): string {
  return texts.map(quoted).join(' ');
}

export function exported(env: Record<string, string>): string[] {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`);
  return assignments.length > 0 ? [`export ${assignments.join(' ')}`] : [];
}

export interface Lock {
  path: string;
  /** An extended regular expression for what the package manager prints when the lock file is out of date. */
  complaint: string;
  update: string;
}

export function reportOutOfDate({ path, update }: Lock): string {
  return `echo ${quoted(`${path} is out of date. Run \`${update}\` and keep the file that it writes.`)}`;
}

/** An install that may not change the lock file. Package managers bury that cause, so it is said again, last. */
export function frozen(command: string, lock: Lock): string {
  const explain = `grep -qE ${quoted(lock.complaint)} /tmp/install.log && ${reportOutOfDate(lock)}`;
  return `${command} 2>&1 | tee /tmp/install.log || { ${explain}; exit 1; }`;
}

/** Work that only saves time later. Code that does not compile is for a test run to report. */
export function warming(command: string): string {
  return `timeout 600 ${command} >/dev/null 2>&1 || true`;
}
