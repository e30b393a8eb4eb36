import type { Shapes } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useCan, useSettings } from '../api/queries.js';
import type { Filled } from '../ui/filled.js';
import { Form } from '../ui/form.js';
import { Loaded } from '../ui/states.js';
import { toast } from '../ui/toasts.js';

interface Props {
  readonly changeIn: (filled: Filled) => Shapes['SettingsChange'];
  readonly children: (settings: Shapes['Settings']) => ReactNode;
}

export function SettingsForm({ changeIn, children }: Props): ReactNode {
  const [query, isOwner] = [useSettings(), useCan('owner')];
  const change = async (filled: Filled): Promise<void> => {
    await api.PATCH('/v1/settings', { body: changeIn(filled) });
    toast('Saved');
  };
  return (
    <div className="card">
      <Loaded query={query}>
        {(settings) => (
          // Made anew when they have changed, or saving would put the old ones back.
          <Form key={JSON.stringify(settings)} submit="Save" onSubmit={change} disabled={!isOwner}>
            {children(settings)}
          </Form>
        )}
      </Loaded>
    </div>
  );
}
