import { bodyOf, type Session } from '@sessionboxer/sdk';
import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../api/client.js';
import { useAgentOffer, useCan } from '../api/queries.js';
import { AgentSelect, ModelField } from '../sessions/agent-fields.js';
import { useSessionDialog } from '../sessions/session-context.js';
import { Button, IconButton } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import type { Filled } from '../ui/filled.js';
import { Form, Select, TextArea } from '../ui/form.js';
import { counted } from '../ui/format.js';
import { conversationFor, CONVERSATIONS, obstacleTo } from './conversations.js';
import { useChosenSnapshot } from './snapshot-select.js';

const MAX_FORKS = 10;

export function FanOutDialog(): ReactNode {
  const { session, close } = useSessionDialog();
  const { snapshotId, field } = useChosenSnapshot(session.id);
  const [[rows, setRows], navigate] = [useState([0, 1]), useNavigate()];

  const fanOut = async (filled: Filled): Promise<void> => {
    const forks = rows.map((row, index) => {
      const agent = filled.text(`agent ${row}`);
      return {
        agent,
        title: `${session.title.slice(0, 180)} (try ${index + 1})`.toWellFormed(),
        conversation: conversationFor(filled.text(`conversation ${row}`), session, agent),
        model: filled.optional(`model ${row}`),
        prompt: filled.optional(`prompt ${row}`),
      };
    });
    const { items } = await bodyOf(
      api.POST('/v1/sessions/{id}/fan-outs', {
        params: { path: { id: session.id }, header: filled.once },
        body: { snapshotId, forks },
      }),
    );
    await navigate(`/compare?left=${items[0]?.id ?? ''}&right=${items[1]?.id ?? session.id}`);
  };
  const add = (
    <Button
      className="start"
      look="quiet"
      icon={Plus}
      disabled={rows.length === MAX_FORKS}
      onClick={() => setRows([...rows, Math.max(...rows) + 1])}
    >
      Add a fork
    </Button>
  );

  return (
    <Dialog
      size="large"
      title="Fan out"
      description="Several forks of one snapshot, to compare side by side."
      onClose={close}
    >
      <Form
        submit={`Create ${counted(rows.length, 'fork')}`}
        onSubmit={fanOut}
        onCancel={close}
        actions={add}
        disabled={!useCan('member')}
      >
        {field}
        {rows.map((row, index) => (
          <div key={row} className="card stack" role="group" aria-label={`Fork ${index + 1}`}>
            <div className="row">
              <strong>Fork {index + 1}</strong>
              <span className="end">
                <IconButton
                  label="Remove"
                  icon={X}
                  disabled={rows.length === 1}
                  onClick={() => setRows(rows.toSpliced(index, 1))}
                />
              </span>
            </div>
            <ForkFields row={row} origin={session} />
          </div>
        ))}
      </Form>
    </Dialog>
  );
}

function ForkFields({ row, origin }: { row: number; origin: Session }): ReactNode {
  const [agent, setAgent] = useState(origin.agent);
  const [wished, setWished] = useState<string | null>(null);
  return (
    <>
      <div className="columns">
        <AgentSelect name={`agent ${row}`} value={agent} onChoose={setAgent} />
        <Select
          label="Conversation"
          name={`conversation ${row}`}
          value={conversationFor(wished, origin, agent)}
          onChange={({ target }) => setWished(target.value)}
        >
          {CONVERSATIONS.map(({ value, label }) => (
            <option
              key={value}
              value={value}
              disabled={obstacleTo(value, origin, agent) !== undefined}
            >
              {label}
            </option>
          ))}
        </Select>
        <ModelField
          key={agent}
          name={`model ${row}`}
          offer={useAgentOffer(agent).data}
          model={agent === origin.agent ? origin.model : null}
          isInherited
        />
      </div>
      <TextArea label="Prompt" name={`prompt ${row}`} rows={2} />
    </>
  );
}
