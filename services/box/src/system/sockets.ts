import { RUN_DIR } from '@sessionboxer/link';

/** Root's alone: whoever connects gives the orders. */
export const LINK_SOCKET = `${RUN_DIR}/link.sock`;
export const MCP_SOCKET = `${RUN_DIR}/mcp.sock`;

/** The most data that the runtime may have on its way to the daemon, over all streams. */
export const LINK_WINDOW_BYTES = 16 * 1024 * 1024;
