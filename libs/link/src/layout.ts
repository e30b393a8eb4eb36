/** Where the kit is mounted in every box, read-only. */
export const KIT_ROOT = '/opt/sessionboxer';

export const KIT = {
  node: `${KIT_ROOT}/node/bin/node`,
  /** Makes an MCP server that speaks HTTP look like one that speaks stdio. */
  mcpOverHttp: `${KIT_ROOT}/box/mcp-over-http.mjs`,
  shellAgent: `${KIT_ROOT}/box/shell-agent.mjs`,
  /** Run by `docker exec`: writes a file or a patch of the workspace to its output. */
  download: `${KIT_ROOT}/box/download.mjs`,
  /** Run by `docker exec` in a box with a guest: unpacks its input into the guest's workspace. */
  unpack: `${KIT_ROOT}/box/unpack.mjs`,
  /** Run in a guest: joins its standard streams to the MCP server of the box that it names. */
  bridge: `${KIT_ROOT}/box/bridge.mjs`,
  /** Run in a guest, for `download`. */
  guestDownload: `${KIT_ROOT}/box/guest-download.mjs`,
  /** Run in a guest: prints what Claude Code has noted as a conversation's cost. */
  savedCost: `${KIT_ROOT}/box/saved-cost.mjs`,
  /** The manual's pages, in Markdown. */
  guide: `${KIT_ROOT}/guide`,
  agentModules: `${KIT_ROOT}/agents/node_modules`,
} as const;

/** From its startup snapshot, which a kit has if its Node could be run where the kit was made. */
function warmCommand(program: string): string[] {
  const [script, snapshot] = [`${KIT_ROOT}/box/${program}.cjs`, `${KIT_ROOT}/warm/${program}.blob`];
  const warm = `exec ${KIT.node} --snapshot-blob ${snapshot} ${script}`;
  return ['/bin/sh', '-c', `[ -f ${snapshot} ] && ${warm}; exec ${KIT.node} ${script}`];
}

export const DAEMON_COMMAND = warmCommand('daemon');
export const MCP_SHIM_COMMAND = warmCommand('mcp-shim');
export const DESKTOP_MCP_COMMAND = warmCommand('desktop-mcp');

/** A tmpfs, so that no snapshot holds the daemon's sockets. */
export const RUN_DIR = '/run/sessionboxer';
/** With a process id, a file in `RUN_DIR`. Only root can make one, and whoever does gives orders. */
export const DIAL_PREFIX = 'dial-';
/**
 * A pipe of 1 MiB lets Docker write on while the daemon works. Node cannot ask for one, and a box
 * without Perl does with 64 KiB.
 */
const WIDEN_INPUT = `perl -e 'fcntl(STDIN, 1031, 1 << 20)' 2> /dev/null`;
/**
 * Run by `docker exec`. It names itself and stops, and the daemon takes over its standard streams.
 * A program that relayed them would cost a start, its memory and a copy of every byte.
 */
export const DIAL_COMMAND = [
  '/bin/sh',
  '-c',
  `${WIDEN_INPUT}; : > ${RUN_DIR}/${DIAL_PREFIX}$$; kill -STOP $$`,
];
/** Where `gh` sends its requests, in plain HTTP. */
export const GITHUB_SOCKET = `${RUN_DIR}/github.sock`;
export const WORKSPACE = '/workspace';
export const AGENT_HOME = '/home/agent';
export const AGENT_UID = 1000;
export const AGENT_GID = 1000;

/** Not 127.0.0.1, which stays free for the agent's own servers. */
export const DAEMON_HOST = '127.77.0.1';
export const PROXY_PORT = 3128;
export const MODEL_PORT = 3129;
/** Only in a box with a guest. */
export const BRIDGE_PORT = 3130;
