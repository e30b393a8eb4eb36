import { useMutation } from '@tanstack/react-query';
import { confirm, type Question } from '../ui/confirm.js';
import { toast } from '../ui/toasts.js';
import { cache, wordsOf } from './client.js';

export interface Action<Input> {
  readonly run: (input: Input) => void;
  readonly isRunning: boolean;
}

/** Reads anew what is on screen. News keeps the long list of sessions, and a diff never changes. */
export function refresh(): Promise<void> {
  const kept: unknown[] = ['sessions', 'diff'];
  return cache.invalidateQueries({ predicate: ({ queryKey }) => !kept.includes(queryKey[0]) });
}

/** Something that a button does. What destroys something gives a `question`, and is asked first. */
export function useAction<Input = void>(
  act: (input: Input) => Promise<unknown>,
  question?: (input: Input) => Question,
): Action<Input> {
  const { mutate, isPending } = useMutation({
    mutationFn: async (input: Input) => {
      if (question && !(await confirm(question(input)))) return;
      await act(input);
      await refresh();
    },
    onError: (error) => toast(wordsOf(error), 'error'),
  });
  return { run: (input) => mutate(input), isRunning: isPending };
}
