import { useMutation, useQuery } from '@tanstack/react-query';
import { listed } from '@warrant/protocol';
import { Eye, EyeOff, Hand } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Failure } from '#ui/failure.tsx';
import { Only } from '#ui/roles.tsx';
import { Fact, Part } from '../sidebar/part.tsx';
import { useSend, useTask } from '../task-context.ts';

export function People(): ReactNode {
  const { id } = useTask();
  const viewer = useViewer();
  const { data, refetch } = useQuery(api.people.ofTask.queryOptions({ id }, { refetchInterval: 15_000 }));
  const watch = useMutation(api.people.watch.mutationOptions({ onSuccess: () => refetch() }));
  const [asking, setAsking] = useState(false);
  const takeOver = useSend(() => void refetch().then(() => setAsking(false)));
  if (!data) return null;
  const { holder, watchers } = data;
  const watching = watchers.some((person) => person.id === viewer.id);
  return (
    <Part title="People">
      <dl className="space-y-1.5">
        <Fact name="In charge">{holder.name}</Fact>
        <Fact name="Watching">{listed(watchers.map(({ name }) => name))}</Fact>
      </dl>
      {holder.id !== viewer.id && (
        <div className="flex gap-2">
          <Button
            size="small"
            icon={watching ? EyeOff : Eye}
            busy={watch.isPending}
            onClick={() => watch.mutate({ id, watching: !watching })}
          >
            {watching ? 'Stop watching' : 'Watch'}
          </Button>
          <Only right="work">
            <Button size="small" icon={Hand} onClick={() => setAsking(true)}>
              Take over…
            </Button>
          </Only>
        </div>
      )}
      <Failure error={watch.error} />
      {asking && (
        <Dialog
          title="Take this task over?"
          text={`Its questions, approvals and notices come to you from now on. ${holder.name} goes on watching it.`}
          confirm="Take over"
          request={takeOver}
          onConfirm={() => takeOver.mutate({ type: 'take_over' })}
          onClose={() => setAsking(false)}
        />
      )}
    </Part>
  );
}
