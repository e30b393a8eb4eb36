import { AgentTools } from './gen/common/v1/common_pb.js';

const WIDTH: Record<AgentTools, number> = {
  [AgentTools.UNSPECIFIED]: 0,
  [AgentTools.OFF]: 0,
  [AgentTools.SESSION]: 1,
  [AgentTools.ALL]: 2,
};

export function covers(policy: AgentTools, needed: AgentTools): boolean {
  return WIDTH[needed] > 0 && WIDTH[policy] >= WIDTH[needed];
}

export function narrower(one: AgentTools, other: AgentTools): AgentTools {
  return WIDTH[one] <= WIDTH[other] ? one : other;
}

/** Why `policy` does not allow `what`. */
export function tooNarrow(policy: AgentTools, what: string, needed: AgentTools): string {
  return `This session's agent tools are set to "${nameOf(policy)}", and ${what} needs "${nameOf(needed)}".`;
}

function nameOf(policy: AgentTools): string {
  return AgentTools[policy].toLowerCase();
}
