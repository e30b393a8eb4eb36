import type { Message } from '@bufbuild/protobuf';
import type { Interceptor } from '@connectrpc/connect';
import type { Caller } from '@sessionboxer/contracts';
import { callerOf } from '../rpc/call.js';
import { changeStrings } from './mask-message.js';
import type { Secrets } from './secrets.js';

/** Masks what people write, in the fields of those names, before any handler can store it. */
export function maskRequests(
  fieldNames: readonly string[],
  secretsOf: (caller: Caller, request: Message) => Promise<Secrets>,
): Interceptor {
  return (next) => async (request) => {
    if (request.stream) return next(request);
    const { method, message, header } = request;
    const written: string[] = [];
    changeStrings(method.input, message, (text, { name }) => {
      if (fieldNames.includes(name)) written.push(text);
      return text;
    });
    if (written.length > 0) {
      const secrets = await secretsOf(callerOf({ requestHeader: header }), message);
      changeStrings(method.input, message, (text, { name }) =>
        fieldNames.includes(name) ? secrets.maskText(text) : text,
      );
    }
    return next(request);
  };
}
