import type { AgentProcess } from '../agent/agent-process.js';
import type { TurnOutput } from '../output/turn-output.js';

/**
 * Records what an agent says although nobody has asked, as Claude Code does when a command that it
 * left running has ended. Returns the means to stop.
 */
export function listenBetweenTurns(agent: AgentProcess, output: TurnOutput): () => void {
  agent.listener = {
    heard(update) {
      if (update) output.add(update);
    },
    skippedJunk: (line) => output.skipJunk(line),
  };
  return () => {
    agent.listener = undefined;
    output.finish();
  };
}
