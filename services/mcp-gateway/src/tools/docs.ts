import { AgentTools } from '@sessionboxer/contracts';
import { z } from 'zod';
import { userGuide } from '../guide/guide.js';
import { text } from '../shapes/fields.js';
import { defineTool } from './tool.js';

export const docs = defineTool({
  name: 'docs',
  description:
    "Searches Sessionboxer's user guide, and returns the three best sections. Use it for any " +
    'question about what Sessionboxer does or how to use it, rather than guess.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({ query: text(200).describe('A question, or a few words.') }),
  output: z.object({
    sections: z.array(
      z.object({
        heading: z.string(),
        path: z.string().describe('Its file in your box.'),
        text: z.string(),
      }),
    ),
    headings: z.array(z.string()).optional().describe('All that there are, if nothing matches.'),
  }),
  run({ query }) {
    const guide = userGuide();
    const sections = guide.search(query).slice(0, 3);
    return Promise.resolve(
      sections.length > 0 ? { sections } : { sections, headings: guide.headings },
    );
  },
});
