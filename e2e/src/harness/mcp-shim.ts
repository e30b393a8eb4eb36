import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { execStream } from '@sessionboxer/docker';
import { MCP_SHIM_COMMAND } from '@sessionboxer/link';
import { z } from 'zod';
import { boxOf } from './docker.js';

const answer = z.object({ result: z.unknown() });
const toolResult = z.object({
  content: z.tuple([z.object({ text: z.string() })]),
  isError: z.boolean().optional(),
});
const toolList = z.object({ tools: z.array(z.looseObject({ name: z.string() })) });

/** The box's MCP server, as any program in the box reaches it: in no turn, and under any policy. */
export class Shim implements Disposable {
  private readonly lines: AsyncIterator<string, undefined>;

  private constructor(private readonly stream: Duplex) {
    this.lines = createInterface(stream)[Symbol.asyncIterator]();
  }

  static async open(session: { id: string }): Promise<Shim> {
    return new Shim(await execStream(await boxOf(session), MCP_SHIM_COMMAND));
  }

  async tools(): Promise<z.output<typeof toolList>['tools']> {
    return toolList.parse(await this.request('tools/list', {})).tools;
  }

  /** As the `shell` agent words it: the JSON result, or `error: ` and the refusal. */
  async call(name: string, args: object = {}): Promise<string> {
    const { content, isError } = toolResult.parse(
      await this.request('tools/call', { name, arguments: args }),
    );
    return (isError ? 'error: ' : '') + content[0].text;
  }

  [Symbol.dispose](): void {
    this.stream.destroy();
  }

  private async request(method: string, params: object): Promise<unknown> {
    this.stream.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    const { value = '' } = await this.lines.next();
    const { result } = answer.partial().parse(JSON.parse(value));
    if (result === undefined) throw new Error(`${method} failed: ${value}`);
    return result;
  }
}

export async function callBetweenTurns(
  session: { id: string },
  calls: [string, object][],
): Promise<string[]> {
  using shim = await Shim.open(session);
  const results: string[] = [];
  for (const [name, args] of calls) results.push(await shim.call(name, args));
  return results;
}
