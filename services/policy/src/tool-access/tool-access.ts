import { create } from '@bufbuild/protobuf';
import {
  AgentTools,
  covers,
  tooNarrow,
  type Tool,
  type ToolAllowed,
  ToolAllowedSchema,
  type ToolDenied,
  ToolDeniedSchema,
} from '@sessionboxer/contracts';

/** An agent outside any box has no policy. */
export function permits(policy: AgentTools | undefined, tool: Tool): boolean {
  return policy === undefined ? tool.crossSession : covers(policy, tool.leastPolicy);
}

export function decideToolUse(
  policy: AgentTools | undefined,
  tool: Tool,
): ToolAllowed | ToolDenied {
  const about = { tool: tool.name, policy };
  if (permits(policy, tool)) {
    const why =
      policy === undefined
        ? 'It is a cross-session tool.'
        : `It needs ${AgentTools[tool.leastPolicy]}.`;
    return create(ToolAllowedSchema, { ...about, why });
  }
  const why =
    policy === undefined
      ? `${tool.name} is for an agent inside a box. List the tools to see what there is.`
      : `${tooNarrow(policy, tool.name, tool.leastPolicy)} Ask the user to change that setting.`;
  return create(ToolDeniedSchema, { ...about, why });
}
