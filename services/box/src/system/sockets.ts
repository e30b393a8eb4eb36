import { RUN_DIR } from '@sessionboxer/link';

export const MCP_SOCKET = `${RUN_DIR}/mcp.sock`;
