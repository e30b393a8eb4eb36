import { create, toJsonString } from '@bufbuild/protobuf';
import {
  type McpCommand,
  McpCommandSchema,
  McpEndpointSchema,
  type McpLaunch,
  McpLaunchSchema,
} from '@sessionboxer/contracts';
import { DESKTOP_MCP_COMMAND, KIT, MCP_SHIM_COMMAND } from './layout.js';
import { inKit, type Site } from './site.js';

/** Not an argument, because its headers may hold a token. */
export const MCP_ENDPOINT_VARIABLE = 'SESSIONBOXER_MCP_ENDPOINT';

export const SESSIONBOXER_MCP = serverOf('sessionboxer', MCP_SHIM_COMMAND);
export const DESKTOP_MCP = serverOf('desktop', DESKTOP_MCP_COMMAND);

function serverOf(name: string, [command, ...args]: readonly string[]): McpLaunch {
  return create(McpLaunchSchema, { name, transport: { case: 'stdio', value: { command, args } } });
}

/** One of the two above, for an agent at that site. They run in the box in either case. */
export function reachedFrom(site: Site, server: McpLaunch): McpLaunch {
  if (!site.isGuest) return server;
  return serverOf(server.name, [site.node, inKit(site, KIT.bridge), server.name]);
}

/**
 * Any server as a command, which is the one kind that every agent takes. Agents hand a server
 * little of their own environment, so it is given `shared`: without the proxy it has no network.
 */
export function mcpCommand(
  { name, transport }: McpLaunch,
  shared: Record<string, string>,
  site: Site,
): McpCommand {
  switch (transport.case) {
    case 'stdio':
      return { ...transport.value, env: { ...shared, ...transport.value.env } };
    case 'http':
      return create(McpCommandSchema, {
        command: site.node,
        args: [inKit(site, KIT.mcpOverHttp)],
        env: {
          ...shared,
          NODE_USE_ENV_PROXY: '1',
          [MCP_ENDPOINT_VARIABLE]: toJsonString(McpEndpointSchema, transport.value),
        },
      });
    case undefined:
      throw new Error(`The MCP server '${name}' has neither a command nor a URL.`);
  }
}
