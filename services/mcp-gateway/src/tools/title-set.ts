import { AgentTools, present } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import * as fields from '../shapes/fields.js';
import { defineTool } from './tool.js';

export const titleSet = defineTool({
  name: 'title_set',
  description: 'Renames this session. Choose a few words that say what the work is about.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({ title: fields.title }),
  output: z.object({ title: z.string() }),
  async run({ title }, { services, caller, self }) {
    const { profile } = await services.sessions.changeSession(
      { sessionId: self.id, title },
      onBehalfOf(caller),
    );
    return { title: present(profile, 'profile').title };
  },
  marker: ({ title }) => `renamed the Session to ${title}`,
});
