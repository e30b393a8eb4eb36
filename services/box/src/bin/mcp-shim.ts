import { joinStdio } from '../system/join-stdio.js';
import { MCP_SOCKET } from '../system/sockets.js';

await joinStdio(MCP_SOCKET);
