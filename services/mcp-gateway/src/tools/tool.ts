import type { AgentTools, Caller } from '@sessionboxer/contracts';
import type { Services } from '@sessionboxer/service-kit';
import type { z } from 'zod';

export interface ToolContext {
  readonly services: Services;
  readonly caller: Caller;
  /** The speaking session, which the link decides and no argument can change. */
  readonly sessionId: string;
}

/** A tool has no rules of its own: it sends a command to the service that owns them. */
export interface ToolDefinition<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
> {
  readonly name: string;
  /** Written for a model. */
  readonly description: string;
  readonly input: Input;
  readonly output: Output;
  readonly leastPolicy: AgentTools;
  run(input: z.output<Input>, context: ToolContext): Promise<z.output<Output>>;
  /** What the chat says about the action. A tool without one only reads. */
  marker?(output: z.output<Output>): string;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: ToolDefinition<Input, Output>,
): ToolDefinition<Input, Output> {
  return tool;
}
