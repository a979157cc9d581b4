import { type Masker, masker } from '@warrant/policy';
import type { EventBody } from '@warrant/protocol';
import { appendingBy } from './appending.ts';
import type { EventLog, Ports } from './ports.ts';

/**
 * The same ports, with secrets masked in all that leaves through them. The model's requests are built from the log,
 * so they are masked by this too.
 */
export function masked(ports: Ports): Ports {
  if (ports.site.secrets.length === 0) return ports;
  const { log, artifacts } = ports;
  const mask = masker(ports.site.secrets);
  const streams = new Map<string, { id: string; stream: ReturnType<Masker['stream']> }>();
  const append: EventLog['append'] = (events, pack) => log.append(mask.deep(events), pack);
  return {
    ...ports,
    log: Object.assign(appendingBy(log, append), {
      stage: (events: EventBody[]) => log.stage?.(mask.deep(events)) ?? append(events),
    }),
    artifacts: {
      putLog: (text) => artifacts.putLog(mask.text(text)),
      putFile: (bytes) => artifacts.putFile(bytes),
      file: (digest) => artifacts.file(digest),
      putRun: (id, json) => artifacts.putRun(id, JSON.stringify(mask.deep(JSON.parse(json)))),
      run: (id) => artifacts.run(id),
    },
    emit(delta) {
      if (delta.reset) {
        streams.delete(delta.source);
        return ports.emit({ ...delta, text: mask.text(delta.text) });
      }
      // What a stream still holds back at its end reaches the page with the event that follows.
      const known = streams.get(delta.source);
      const { stream } = known?.id === delta.id ? known : { stream: mask.stream() };
      streams.set(delta.source, { id: delta.id, stream });
      ports.emit({ ...delta, text: stream.push(delta.text) });
    },
  };
}
