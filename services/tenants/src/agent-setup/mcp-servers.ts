import { create, toJsonString } from '@bufbuild/protobuf';
import {
  type ListedMcpServer,
  ListedMcpServerSchema,
  type OwnMcpServer,
  OwnMcpServerSchema,
  Refusal,
} from '@sessionboxer/contracts';
import type { Stored } from '../vault.js';
import { isVariableName } from './variables.js';

/** Claude Code gets them all as JSON in one argument, for which Linux allows 128 KiB. */
const MAX_TOTAL_BYTES = 64 * 1024;
const RESERVED = ['sessionboxer', 'desktop'];

export function checkMcpServer(
  server: OwnMcpServer,
  stored: readonly Stored<OwnMcpServer>[],
): void {
  const { name, command, url } = server;
  // Agents make a tool's name of it, and some write "-" as "_" there.
  if (!/^[a-z][a-z0-9-]{0,31}$/.test(name)) {
    throw Refusal.invalidField(
      'name',
      'use up to 32 lower-case letters, digits and "-", and a letter first.',
    );
  }
  if (RESERVED.includes(name)) {
    throw Refusal.invalidField('name', `"${name}" is Sessionboxer's own. Choose another name.`);
  }
  if (command !== undefined && url === undefined) checkProgram(command, server);
  else if (url !== undefined && command === undefined) checkEndpoint(url, server);
  else throw Refusal.invalidField('command', 'give either a command or a url.');

  const others = stored.flatMap((other) => (other.key === name ? [] : (other.value ?? [])));
  const all = [server, ...others].map((each) => toJsonString(OwnMcpServerSchema, each)).join();
  if (Buffer.byteLength(all) > MAX_TOTAL_BYTES) {
    const message = `All MCP servers together may have ${MAX_TOTAL_BYTES} bytes of settings. Shorten or remove one.`;
    throw new Refusal('conflict', 'mcp_servers_too_large', message);
  }
}

/** Without arguments and values, any of which may be a secret that does not look like one. */
export function listedMcpServer({ key, value: server }: Stored<OwnMcpServer>): ListedMcpServer {
  return create(ListedMcpServerSchema, {
    name: key,
    command: server?.command,
    origin: URL.parse(server?.url ?? '')?.origin,
    envNames: Object.keys(server?.env ?? {}).toSorted(),
    headerNames: Object.keys(server?.headers ?? {}).toSorted(),
  });
}

function checkProgram(command: string, { args, env, headers }: OwnMcpServer): void {
  if (!/^[^\s\0]+$/.test(command)) {
    throw Refusal.invalidField(
      'command',
      'give the name or path of a program in the box, and its arguments in args.',
    );
  }
  if (args.some((arg) => arg.includes('\0'))) {
    throw Refusal.invalidField('args', 'an argument cannot hold a NUL character.');
  }
  if (Object.entries(env).some(([name, value]) => !isVariableName(name) || value.includes('\0'))) {
    throw Refusal.invalidField(
      'env',
      'names take letters, digits and "_", and values no NUL character.',
    );
  }
  if (Object.keys(headers).length > 0) {
    throw Refusal.invalidField('headers', 'they go with a url. Give a command its env.');
  }
}

function checkEndpoint(text: string, { args, env, headers }: OwnMcpServer): void {
  const url = URL.parse(text);
  if (!url || !/^https?:\/\/[!-~]+$/.test(text) || url.username || url.password) {
    throw Refusal.invalidField(
      'url',
      'give an http or https URL without a user, such as https://mcp.example.com/mcp.',
    );
  }
  const isHeader = ([name, value]: [string, string]): boolean =>
    /^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[ -~]*$/.test(value);
  if (!Object.entries(headers).every(isHeader)) {
    throw Refusal.invalidField(
      'headers',
      'give names without spaces or ":", and values of printable ASCII on one line.',
    );
  }
  if (args.length > 0 || Object.keys(env).length > 0) {
    throw Refusal.invalidField(
      args.length > 0 ? 'args' : 'env',
      'that goes with a command. Give a url its headers.',
    );
  }
}
