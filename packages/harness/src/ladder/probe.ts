import { cut, type Picture, type Reply, type Rung, type Turn } from '@warrant/protocol';
import type { ModelLimits, ToolSpec } from '../models/model.ts';

/** What a rung may do to the model under test. */
export interface Probe {
  limits(): Promise<ModelLimits>;
  /** Throws `ModelError` once the usual retries are spent. */
  ask(turns: Turn[], more?: { tools?: ToolSpec[]; onText?: (text: string) => void }): Promise<Reply>;
  keep(png: Buffer): Promise<Picture>;
}

export type Finding = Pick<Rung, 'status' | 'text'>;

export const passed = (text: string): Finding => ({ status: 'passed', text });
export const limited = (text: string): Finding => ({ status: 'limited', text });
export const failed = (text: string): Finding => ({ status: 'failed', text });
export const skipped = (text: string): Finding => ({ status: 'skipped', text });

export const user = (text: string): Turn => ({ role: 'user', text });

export function quoted({ text }: Reply): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line ? `"${cut(line, 80)}"` : 'nothing';
}
