import { create } from '@bufbuild/protobuf';
import { type McpLaunch, McpLaunchSchema, type OwnMcpServer } from '@sessionboxer/contracts';

export function launchOfOwn({ name, command, args, env, url, headers }: OwnMcpServer): McpLaunch {
  return create(McpLaunchSchema, {
    name,
    transport:
      url === undefined
        ? { case: 'stdio', value: { command, args, env } }
        : { case: 'http', value: { url, headers } },
  });
}
