/**
 * The link is one HTTP/2 connection over a Docker exec stream. The runtime dials it, but the
 * daemon is the HTTP client, because nearly every stream begins in the box. All are POSTs.
 */
export const LINK_ROUTES = {
  /** Frames both ways for the life of the link: `FromBox` up, `ToBox` down. */
  control: '/control',
  /** The bytes of one TCP connection to the box's proxy port. */
  proxy: '/proxy',
  /** The bytes of one TCP connection to the box's model port. */
  model: '/model',
  /** The bytes of one connection to the box's GitHub socket. */
  github: '/github',
  /** An attachment's id up, in a header; its content down. */
  attachment: '/attachment',
  /** One JSON-RPC message up; its answer, or nothing for a notification, down. */
  mcp: '/mcp',
} as const;

/** On an MCP call: the number of the newest record, which the runtime stores before it acts. */
export const AFTER_RECORD_HEADER = 'after-record';
export const ATTACHMENT_HEADER = 'attachment-id';

export const MAX_MCP_MESSAGE_BYTES = 1024 * 1024;
/** An encoded record is never larger. The daemon splits long output to fit. */
export const MAX_RECORD_BYTES = 128 * 1024;
export const MAX_ORDERS_BYTES = 4 * 1024 * 1024;
export const MAX_LINK_STREAMS = 256;

export const MAX_DOWNLOAD_BYTES = 2 * 1024 ** 3;
/** Of the content in one frame of a download. */
export const MAX_DOWNLOAD_PIECE_BYTES = 256 * 1024;
