import { KIT } from '@sessionboxer/link';
import type { AgentDefinition } from './agent-definition.js';

export const shell: AgentDefinition = {
  name: 'shell',
  title: 'Shell',
  launch: () => ({ command: KIT.node, args: [KIT.shellAgent], env: {} }),
};
