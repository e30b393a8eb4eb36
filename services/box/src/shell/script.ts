export interface ToolLine {
  server: string;
  tool: string;
  /** JSON, but for its `{{field}}` placeholders. */
  args: string;
}

export type Step =
  | { kind: 'command'; command: string }
  /** Several if they are to run in parallel. */
  | { kind: 'tools'; calls: ToolLine[] }
  | { kind: 'recall' }
  | { kind: 'fail'; reason: string };

const TOOL_LINE = /^@(?:([\w-]+)\.)?([\w-]+)(?:\s+(.*))?$/s;
const PARALLEL_MARK = ' &';

/** The steps of a message to the shell agent. A line that is none of them yields nothing. */
export function parseScript(message: string): Step[] {
  const steps: Step[] = [];
  let parallel: ToolLine[] | undefined;
  for (const line of message.split('\n').map((text) => text.trim())) {
    const isParallel = line.endsWith(PARALLEL_MARK);
    const call = parseToolLine(isParallel ? line.slice(0, -PARALLEL_MARK.length) : line);
    if (call && isParallel && parallel) {
      parallel.push(call);
      continue;
    }
    const step: Step | undefined = call ? { kind: 'tools', calls: [call] } : parseOtherLine(line);
    if (!step) continue;
    steps.push(step);
    parallel = step.kind === 'tools' && isParallel ? step.calls : undefined;
  }
  return steps;
}

/** Puts fields of the last result in place of `{{field}}`: a string without its quotes. */
export function fillPlaceholders(args: string, last: Readonly<Record<string, unknown>>): string {
  return args.replace(/\{\{(\w+)\}\}/g, (_placeholder, field: string) => {
    if (!Object.hasOwn(last, field)) throw new Error(`The last result has no field '${field}'.`);
    const json = JSON.stringify(last[field]);
    return typeof last[field] === 'string' ? json.slice(1, -1) : json;
  });
}

function parseToolLine(line: string): ToolLine | undefined {
  const [, server = 'sessionboxer', tool, args = '{}'] = TOOL_LINE.exec(line.trimEnd()) ?? [];
  return tool === undefined ? undefined : { server, tool, args };
}

function parseOtherLine(line: string): Step | undefined {
  if (line.startsWith('$ ')) return { kind: 'command', command: line.slice('$ '.length) };
  if (line === 'recall') return { kind: 'recall' };
  if (line === 'fail') return { kind: 'fail', reason: 'The message asked for a failure.' };
  if (line.startsWith('fail ')) return { kind: 'fail', reason: line.slice('fail '.length).trim() };
  return undefined;
}
