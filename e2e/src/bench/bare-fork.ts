import { createInterface } from 'node:readline';
import { execStream, INSTALLATION_LABEL, SESSION_LABEL } from '@sessionboxer/docker';
import { z } from 'zod';
import type { Session } from '../client/session.js';
import { boxOf, docker, runInBox } from '../harness/docker.js';
import { timed } from './report.js';

const answer = z.object({
  id: z.number(),
  result: z.unknown().optional(),
  error: z.unknown().optional(),
});

/** How to tell an agent's process, and the file that is named after its conversation. */
export const AGENT_TRACES = {
  'claude-code': {
    process: 'claude-agent-ac[p]',
    memory: '/home/agent/.claude/projects/*/*.jsonl',
  },
  shell: { process: 'shell-agen[t]', memory: '$(find /home/agent -name "*.jsonl")' },
};

/**
 * What a fork cannot do without: start a container from the snapshot, start the agent in it as the
 * origin's runs, and load its session. Gives a function that times those steps.
 */
export async function bareStepsOf(
  origin: Session,
  image: string,
  { process, memory }: { process: string; memory: string },
): Promise<() => Promise<number>> {
  const listed = async (file: string): Promise<string[]> => {
    const script = `setpriv --reuid 1000 --regid 1000 --clear-groups cat /proc/$(pgrep -of '${process}')/${file}`;
    return (await runInBox(origin, script)).split('\0').filter(Boolean);
  };
  const [command, Env] = [await listed('cmdline'), await listed('environ')];
  const sessionId = (await runInBox(origin, `basename ${memory} .jsonl`)).trim();
  const { HostConfig, Config } = await (await boxOf(origin)).inspect();
  const Labels = {
    [INSTALLATION_LABEL]: Config.Labels[INSTALLATION_LABEL] ?? '',
    [SESSION_LABEL]: '',
  };

  return async () => {
    const [container, ms] = await timed(async () => {
      const made = await docker.createContainer({
        Image: image,
        Cmd: ['sleep', 'infinity'],
        Env,
        Labels,
        HostConfig: { NetworkMode: 'none', Mounts: HostConfig.Mounts },
      });
      await made.start();
      const agent = await execStream(made, command);
      const lines = createInterface(agent)[Symbol.asyncIterator]();
      const request = async (id: number, method: string, params: object): Promise<void> => {
        agent.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
        for (let line = await lines.next(); !line.done; line = await lines.next()) {
          const { data } = answer.safeParse(JSON.parse(line.value));
          if (data?.id !== id) continue;
          if (data.result === undefined) throw new Error(`${method} failed: ${line.value}`);
          return;
        }
        throw new Error(`The agent ended before it answered ${method}.`);
      };
      await request(1, 'initialize', { protocolVersion: 1 });
      await request(2, 'session/resume', { sessionId, cwd: '/workspace', mcpServers: [] });
      agent.destroy();
      return made;
    });
    await container.remove({ force: true });
    return ms;
  };
}
