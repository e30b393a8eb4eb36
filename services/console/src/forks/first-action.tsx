import type { Shapes, Snapshot } from '@sessionboxer/sdk';
import { type ReactNode, useState } from 'react';
import { useQueue } from '../api/queries.js';
import type { Filled } from '../ui/filled.js';
import { Check, Select, TextArea } from '../ui/form.js';

export function FirstAction({
  sessionId,
  snapshot,
  isHandoff,
}: {
  sessionId: string;
  snapshot?: Snapshot;
  isHandoff: boolean;
}): ReactNode {
  const [picked, setPicked] = useState('prompt');
  const queues = [
    { name: 'snapshot', label: 'Queued at the snapshot', messages: snapshot?.queuedMessages ?? [] },
    { name: 'current', label: 'Queued now', messages: useQueue(sessionId).data?.items ?? [] },
  ];
  const pickedFrom = queues.find(({ name, messages }) =>
    messages.some(({ id }) => picked === `${name} ${id}`),
  );
  // A message that has left the queue meanwhile is no longer picked.
  const value = pickedFrom || picked === 'nothing' ? picked : 'prompt';
  const others = pickedFrom ? pickedFrom.messages.length - 1 : (queues[1]?.messages.length ?? 0);
  return (
    <>
      <Select
        label="First action"
        name="first"
        value={value}
        onChange={({ target }) => setPicked(target.value)}
      >
        <option value="nothing">Nothing</option>
        <option value="prompt">A new prompt</option>
        {queues.map(
          ({ name, label, messages }) =>
            messages.length > 0 && (
              <optgroup key={name} label={label}>
                {messages.map(({ id, text }) => (
                  <option key={id} value={`${name} ${id}`}>
                    {text.slice(0, 80)}
                  </option>
                ))}
              </optgroup>
            ),
        )}
      </Select>
      {value === 'prompt' && (
        <TextArea
          label="Prompt"
          name="prompt"
          placeholder={
            isHandoff ? 'Without one, it takes up what remains.' : 'Without one, the fork waits.'
          }
        />
      )}
      {others > 0 && (
        <Check
          name="copyQueue"
          label={`Copy the rest of the queue (${others}), to play afterwards`}
        />
      )}
    </>
  );
}

export function firstActionIn(
  filled: Filled,
): Pick<Shapes['NewFork'], 'prompt' | 'queuedMessageId' | 'queue' | 'copyQueue'> {
  const [source, queuedMessageId] = filled.text('first').split(' ');
  const copyQueue = filled.has('copyQueue');
  if (queuedMessageId === undefined) return { prompt: filled.optional('prompt'), copyQueue };
  return { queuedMessageId, queue: source === 'snapshot' ? source : 'current', copyQueue };
}
