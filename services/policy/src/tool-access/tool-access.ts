import { create } from '@bufbuild/protobuf';
import {
  AgentTools,
  covers,
  Role,
  type Tool,
  type ToolAllowed,
  ToolAllowedSchema,
  type ToolDenied,
  ToolDeniedSchema,
  tooNarrow,
} from '@sessionboxer/contracts';

/** An agent outside any box has no policy, but the role of its key. */
export function permits(policy: AgentTools | undefined, tool: Tool, role: Role): boolean {
  if (policy !== undefined) return covers(policy, tool.leastPolicy);
  return tool.crossSession && (tool.readOnly || role >= Role.MEMBER);
}

export function decideToolUse(
  policy: AgentTools | undefined,
  tool: Tool,
  role: Role,
): ToolAllowed | ToolDenied {
  const about = { tool: tool.name, policy };
  if (permits(policy, tool, role)) {
    const why =
      policy === undefined
        ? 'It is a cross-session tool.'
        : `It needs ${AgentTools[tool.leastPolicy]}.`;
    return create(ToolAllowedSchema, { ...about, why });
  }
  const why =
    policy === undefined
      ? `${tool.name} is for ${tool.crossSession ? "a member's key" : 'an agent inside a box'}. List the tools to see what there is.`
      : `${tooNarrow(policy, tool.name, tool.leastPolicy)} Ask the user to change that setting.`;
  return create(ToolDeniedSchema, { ...about, why });
}
