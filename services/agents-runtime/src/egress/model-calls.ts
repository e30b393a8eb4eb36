import type { IncomingMessage } from 'node:http';
import type { ModelProvider, ProviderAnswer, UsageLimit } from '@sessionboxer/agents';
import { z } from 'zod';

/** A longer request is too long to be a side request, so it is not read. */
const MAX_REQUEST_BYTES = 256 * 1024;
const MAX_ANSWER_BYTES = 16 * 1024;
const MAX_WORDS_LENGTH = 1_000;
export const FIRST_ERROR_STATUS = 400;

const errorBody = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);

export interface RefusedCall {
  readonly status: number;
  /** The provider's own, or the proxy's. Empty if there were none. */
  readonly words: string;
  readonly limit?: UsageLimit;
}

/** Told how one model call went. */
export interface CallWatcher {
  /** Call it in the tick in which the answer starts to be read. */
  answered(answer: IncomingMessage, token: string): void;
  failed(status: number, words: string): void;
}

/**
 * Knows whether a turn's latest model call was refused, which an agent may not say. A retry that
 * succeeds takes the refused call's place, and a side request, such as for a title, takes none.
 */
export class ModelCalls {
  private turnId?: string;
  private refused?: () => RefusedCall;

  begin(turnId: string): void {
    if (turnId !== this.turnId) [this.turnId, this.refused] = [turnId, undefined];
  }

  refusalOf(turnId: string): RefusedCall | undefined {
    return turnId === this.turnId ? this.refused?.() : undefined;
  }

  watch(provider: ModelProvider, pathname: string, request: IncomingMessage): CallWatcher {
    const { turnId } = this;
    const sent = copyOf(request, MAX_REQUEST_BYTES);
    const settle = (refused?: () => RefusedCall): void => {
      if (turnId !== this.turnId || request.method !== 'POST') return;
      if (!provider.isSideRequest(pathname, sent())) this.refused = refused;
    };
    return {
      failed: (status, words) => settle(() => ({ status, words })),
      answered(answer, token) {
        const { statusCode: status = 0, headers } = answer;
        if (status < FIRST_ERROR_STATUS) {
          settle();
          return;
        }
        const body = copyOf(answer, MAX_ANSWER_BYTES);
        settle(() => refusedCall(provider, { status, headers, body: body() }, token));
      },
    };
  }
}

function refusedCall(provider: ModelProvider, answer: ProviderAnswer, token: string): RefusedCall {
  // A gateway may repeat the token that it refuses.
  const words = (errorBody.safeParse(answer.body).data ?? '').replaceAll(token, '[the token]');
  return {
    status: answer.status,
    words: words.slice(0, MAX_WORDS_LENGTH).toWellFormed(),
    limit: provider.usageLimitIn(answer),
  };
}

/** Gives the JSON that has passed so far, or undefined if that is too long or not whole. */
function copyOf(message: IncomingMessage, maxBytes: number): () => unknown {
  const chunks: Buffer[] = [];
  let bytes = 0;
  // Unlike `on`, this does not start the flow, which is left to the one who passes it on.
  message.prependListener('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= maxBytes) chunks.push(chunk);
    else chunks.length = 0;
  });
  return (): unknown => {
    try {
      return JSON.parse(Buffer.concat(chunks).toString());
    } catch {
      return undefined;
    }
  };
}
