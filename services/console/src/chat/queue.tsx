import type { Message } from '@sessionboxer/sdk';
import { ArrowDown, ArrowUp, Paperclip, Pause, Pencil, Play, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, byId, wordsOf } from '../api/client.js';
import { useCan, useQueue } from '../api/queries.js';
import { useAction } from '../api/use-action.js';
import { Author } from '../sessions/author.js';
import { Button, IconButton } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Form, TextArea } from '../ui/form.js';
import { Badge, Notice } from '../ui/states.js';
import { Time } from '../ui/time.js';

const ROUTE = '/v1/sessions/{id}/queue/{messageId}';

export function Queue({ sessionId: id }: { sessionId: string }): ReactNode {
  const [{ data: queue, error }, canChange] = [useQueue(id), useCan('member')];
  const [edited, setEdited] = useState<Message>();
  const about = ({
    id: messageId,
  }: Message): { params: { path: { id: string; messageId: string } } } => ({
    params: { path: { id, messageId } },
  });
  const switching = useAction((verb: 'pause' | 'resume') =>
    api.POST(`/v1/sessions/{id}/queue/${verb}`, byId(id)),
  );
  const moving = useAction(([message, position]: [Message, number]) =>
    api.PATCH(ROUTE, { ...about(message), body: { position } }),
  );
  const dropping = useAction(
    (message: Message) => api.DELETE(ROUTE, about(message)),
    ({ text }) => ({ title: 'Drop this message?', text: text.slice(0, 300), verb: 'Drop' }),
  );
  const close = (): void => setEdited(undefined);

  return (
    <>
      {error && !queue && <Notice tone="error">The queue cannot be shown. {wordsOf(error)}</Notice>}
      {queue && queue.items.length > 0 && (
        <div className="queue card flush" role="group" aria-label="Queue">
          <div className="row">
            <strong>Queue</strong>
            {queue.paused && <Badge tone="warning">Paused</Badge>}
            {queue.resumesAt && (
              <small>
                Plays on <Time at={queue.resumesAt} />
              </small>
            )}
            {canChange && (
              <Button
                className="end"
                look="quiet"
                icon={queue.paused ? Play : Pause}
                onClick={() => switching.run(queue.paused ? 'resume' : 'pause')}
              >
                {queue.paused ? 'Play the queue' : 'Pause the queue'}
              </Button>
            )}
          </div>
          <ol>
            {queue.items.map((message, index, all) => (
              <li key={message.id} className="row">
                <span className="clipped">{message.text.slice(0, 300)}</span>
                {message.attachments.length > 0 && (
                  <Paperclip role="img" aria-label="With attachments" />
                )}
                {message.author.kind !== 'user' && (
                  <small className="clipped">
                    <Author author={message.author} />
                  </small>
                )}
                {canChange && (
                  <span className="row end tight">
                    <IconButton
                      label="Move up"
                      icon={ArrowUp}
                      disabled={index === 0}
                      onClick={() => moving.run([message, index - 1])}
                    />
                    <IconButton
                      label="Move down"
                      icon={ArrowDown}
                      disabled={index === all.length - 1}
                      onClick={() => moving.run([message, index + 1])}
                    />
                    <IconButton label="Edit" icon={Pencil} onClick={() => setEdited(message)} />
                    <IconButton label="Drop" icon={X} onClick={() => dropping.run(message)} />
                  </span>
                )}
              </li>
            ))}
          </ol>
        </div>
      )}
      {edited && (
        <Dialog title="Edit the queued message" onClose={close}>
          <Form
            submit="Save"
            onCancel={close}
            onSubmit={(filled) =>
              api
                .PATCH(ROUTE, { ...about(edited), body: { text: filled.exactly('text') } })
                .then(close)
            }
          >
            <TextArea label="Text" name="text" rows={6} required defaultValue={edited.text} />
          </Form>
        </Dialog>
      )}
    </>
  );
}
