import { create } from '@bufbuild/protobuf';
import {
  AgentTools,
  type Tool,
  type ToolAllowed,
  ToolAllowedSchema,
  type ToolDenied,
  ToolDeniedSchema,
} from '@sessionboxer/contracts';

const WIDTH: Record<AgentTools, number> = {
  [AgentTools.UNSPECIFIED]: 0,
  [AgentTools.OFF]: 0,
  [AgentTools.SESSION]: 1,
  [AgentTools.ALL]: 2,
};

export function permits(policy: AgentTools, tool: Tool): boolean {
  return WIDTH[tool.leastPolicy] > 0 && WIDTH[policy] >= WIDTH[tool.leastPolicy];
}

export function decideToolUse(policy: AgentTools, tool: Tool): ToolAllowed | ToolDenied {
  if (permits(policy, tool)) return create(ToolAllowedSchema, { tool: tool.name, policy });

  return create(ToolDeniedSchema, {
    tool: tool.name,
    policy,
    why: `This session's agent tools are set to "${nameOf(policy)}", and ${tool.name} needs "${nameOf(tool.leastPolicy)}". Ask the user to change that setting.`,
  });
}

function nameOf(policy: AgentTools): string {
  return AgentTools[policy].toLowerCase();
}
