import type { Session, Shapes } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import { api, byId } from '../api/client.js';
import { useAction } from '../api/use-action.js';
import { Choices } from '../sessions/agent-fields.js';

export function ModelPicker({
  session,
  models,
}: {
  session: Session;
  models: Shapes['AgentOption'];
}): ReactNode {
  const choosing = useAction((model: string) =>
    api.PATCH('/v1/sessions/{id}', { ...byId(session.id), body: { model } }),
  );
  const current = session.model ?? models.current;
  return (
    <select
      className="inline"
      aria-label="Model"
      title="Applies from the next turn"
      value={current}
      onChange={({ target }) => choosing.run(target.value)}
    >
      <Choices of={models} including={current} />
    </select>
  );
}
