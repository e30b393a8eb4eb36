import { AgentCreate, AgentTools } from '@sessionboxer/contracts';
import { Words } from './words.js';

export const agentTools = new Words(
  [
    ['off', AgentTools.OFF],
    ['session', AgentTools.SESSION],
    ['all', AgentTools.ALL],
  ],
  'AgentTools',
);

export const agentCreate = new Words(
  [
    ['ask', AgentCreate.ASK],
    ['allow', AgentCreate.ALLOW],
  ],
  'AgentCreate',
);
