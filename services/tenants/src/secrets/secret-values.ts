import { type DescMessage, isMessage, type Message } from '@bufbuild/protobuf';
import {
  AgentCommandSchema,
  CredentialSchema,
  OwnMcpServerSchema,
  SecretValuesSchema,
  type Variable,
  VariableSchema,
} from '@sessionboxer/contracts';
import { isMaskable } from '@sessionboxer/service-kit';

/** What the vault holds that `secretsIn` can read. */
export const SECRET_HOLDERS: readonly DescMessage[] = [
  CredentialSchema,
  VariableSchema,
  AgentCommandSchema,
  OwnMcpServerSchema,
  SecretValuesSchema,
];
export const MAX_RETIRED = 200;

const SECRET_NAME = /key|token|secret|pass|pwd|credential|auth(?!or($|[^i]))|cookie|signature/i;
const NAME_OF_NO_SECRET = /[_-](file|path|dir|url|id|name|user|host|model|mode|type|region)$/i;
const PATH_OR_URL = /^(\.{0,2}\/|~\/|[a-z][a-z0-9+.-]*:\/\/)/i;
/** Such as the password `postgres`, which files hold for other reasons. */
const ORDINARY = /^([a-z._-]{0,15}|[A-Z._-]{0,15}|[\d.]{0,11})$/;
const BASE64 = /^[A-Za-z0-9+/]{32,}=*$/;
const WITH_SCHEME = /^(?:Bearer|Basic|Token) +(\S+)$/i;

/** The values in something that the vault holds which have to be masked wherever they turn up. */
export function secretsIn(stored: Message): string[] {
  return candidatesIn(stored).filter(isMaskable);
}

/** Boxes may still hold what was replaced or removed, so the newest of those stay known. */
export function retiredAfter(
  retired: readonly string[],
  before: Message | undefined,
  after: Message | undefined,
): string[] {
  const staying = after ? secretsIn(after) : [];
  // That is how a value which was taken for a secret by mistake is set free.
  if (isMessage(after, VariableSchema) && after.secret === false) staying.push(after.value.trim());
  const all = new Set([...retired, ...(before ? secretsIn(before) : [])]);
  return [...all].filter((value) => !staying.includes(value)).slice(-MAX_RETIRED);
}

function candidatesIn(stored: Message): string[] {
  if (isMessage(stored, CredentialSchema)) return [stored.token, ...inJson(stored.token)];
  if (isMessage(stored, VariableSchema)) return inVariable(stored);
  if (isMessage(stored, SecretValuesSchema)) return stored.values;
  if (isMessage(stored, AgentCommandSchema)) return [...inMap(stored.env), ...inArgs(stored.args)];
  if (isMessage(stored, OwnMcpServerSchema)) {
    const { env, headers, args, url = '' } = stored;
    return [...inMap(env), ...inMap(headers), ...inArgs(args), ...inUrl(url)];
  }
  return [];
}

function inVariable({ name, value, secret }: Variable): string[] {
  if (secret === false) return [];
  return secret ? [value.trim(), ...guess(name, value)] : guess(name, value);
}

/** Cautious, because a wrong guess puts stars into a snapshot's files. */
function guess(name: string, given: string): string[] {
  const value = given.trim().replace(WITH_SCHEME, '$1');
  // One key in 64 that is written in base64 begins as a path does.
  if (isNamedSecret(name) && BASE64.test(value) && /[A-Z].*[A-Z]/.test(value)) return [value];
  if (PATH_OR_URL.test(value)) return inUrl(value);
  if (value.startsWith('{')) return inJson(value);
  const isSecret = isNamedSecret(name)
    ? !ORDINARY.test(value)
    : !/\s/.test(value) && looksRandom(value);
  return isSecret ? [value] : [];
}

function isNamedSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !NAME_OF_NO_SECRET.test(name);
}

/** Not hexadecimal alone, which may well be the id of a commit. */
function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Za-z0-9]{16,}/g) ?? [];
  return runs.some((run) => [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(run)));
}

function inMap(map: Readonly<Record<string, string>>): string[] {
  return Object.entries(map).flatMap(([name, value]) => guess(name, value));
}

/** As in `--token=value` and `--token value`. */
function inArgs(args: readonly string[]): string[] {
  return args.flatMap((arg, index) => {
    const [, name, value] = /^([\w-]+)[=:](?!\/\/)(.*)$/s.exec(arg) ?? [];
    if (name !== undefined && value !== undefined) return guess(name, value);
    const flag = args[index - 1];
    return arg.startsWith('-') ? [] : guess(flag?.startsWith('-') ? flag : '', arg);
  });
}

function inUrl(text: string): string[] {
  const url = URL.parse(text);
  if (!url) return [];
  return [
    ...(ORDINARY.test(url.password) ? [] : [url.password]),
    ...[url.username, ...url.pathname.split('/')].filter(looksRandom),
    ...inMap(Object.fromEntries(url.searchParams)),
  ];
}

/** Such as a login file, whose tokens turn up one by one. */
function inJson(text: string): string[] {
  const found: string[] = [];
  try {
    JSON.parse(text, (name, value: unknown) => {
      if (typeof value === 'string') found.push(...guess(name, value));
      return value;
    });
  } catch {
    return [];
  }
  return found;
}
