import type { AnyMessage } from '@agentclientprotocol/sdk';
import * as z from 'zod';

import { parseJson } from '../system/json.js';

const jsonrpc = z.literal('2.0');
const id = z.union([z.string(), z.number(), z.null()]);
const call = { jsonrpc, method: z.string(), params: z.unknown().optional() };
const error = z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() });

const message: z.ZodType<AnyMessage> = z.union([
  z.object({ ...call, id }),
  z.object(call),
  z.object({ jsonrpc, id, error }),
  z.object({ jsonrpc, id, result: z.unknown() }),
]);

/** A line of an agent's output: a message, junk, or junk that lacked its newline and a message. */
export function parseProtocolLine(line: string): { junk?: string; message?: AnyMessage } {
  const whole = parseJson(message, line);
  if (whole) return { message: whole };
  const start = line.indexOf('{"jsonrpc"', 1);
  const rest = start === -1 ? undefined : parseJson(message, line.slice(start));
  return rest ? { junk: line.slice(0, start), message: rest } : { junk: line };
}
