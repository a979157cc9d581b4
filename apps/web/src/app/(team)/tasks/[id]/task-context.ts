import { useMutation, type UseMutationResult, useQueryClient } from '@tanstack/react-query';
import {
  type InboxEntry,
  type Input,
  objectionTo,
  type Redaction,
  isReplay as replays,
  type TaskState,
  type Upload,
} from '@warrant/protocol';
import { createContext, useContext } from 'react';
import { api, client } from '#client/api.tsx';

export interface Task {
  id: string;
  state: TaskState;
  /** People's input that the worker has not logged yet. */
  unread: InboxEntry[];
  /** The state once it has. */
  expected: TaskState;
  /** Of the key that signs this installation's bundles. */
  fingerprint: string;
  /** Content was removed, so the task can no longer be steered. */
  redaction: Redaction | null;
  refresh: () => Promise<void>;
}

export const TaskContext = createContext<Task | null>(null);

export function useTask(): Task {
  const task = useContext(TaskContext);
  if (!task) throw new Error('This component belongs inside a task page.');
  return task;
}

/** Whether the task would take this input as it stands. A control that it would refuse is left out. */
export const useTakes = (input: Input): boolean => !objectionTo(useTask().expected, input);

/** A recording cannot act on what a person says. */
export const isReplay = ({ submission }: TaskState): boolean => replays(submission);

export const routeOf = (task: string, path: string): string => `/api/v1/tasks/${task}/${path}`;

/** Puts a person's input in the task's inbox. It stays pending until the page shows the result. */
export function useSend(onSent?: () => void, attachments?: Upload[]): UseMutationResult<unknown, Error, Input> {
  const { id, refresh } = useTask();
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => client.tasks.send.mutate({ id, input, attachments }),
    onSuccess: () => onSent?.(),
    onSettled: () => Promise.all([refresh(), queries.invalidateQueries(api.tasks.unread.pathFilter())]),
  });
}
