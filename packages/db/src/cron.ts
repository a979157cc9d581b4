import { messageOf } from '@warrant/protocol';
import { CronExpressionParser } from 'cron-parser';
import { Refusal } from './refusal.ts';

/** The first time after `after` that a schedule names. */
export function nextTime({ cron, timeZone }: { cron: string; timeZone: string }, after: Date): Date {
  const refusal = (why: string): Refusal =>
    new Refusal('invalid', `on.cron: ${why}. "0 6 * * 1-5" is six o'clock on weekdays`);
  // A sixth field would be seconds, and the parser fills in missing ones.
  if (cron.split(' ').length !== 5 && !/^@(hourly|daily|weekly|monthly|yearly)$/.test(cron))
    throw refusal('must have five fields: minute, hour, day, month and weekday');
  try {
    return CronExpressionParser.parse(cron, { tz: timeZone, currentDate: after, hashSeed: cron }).next().toDate();
  } catch (error) {
    throw refusal(`names no time (${messageOf(error)})`);
  }
}
