import { createHmac } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { type Delivery, messageOf } from '@sessionboxer/contracts';
import { type Router, targetOf } from '@sessionboxer/service-kit';
import { type Answer, ATTEMPT_MS } from './delivery.js';

/** As Standard Webhooks has it. */
function signed({ id, body }: Delivery, key: Uint8Array): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1_000));
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  };
}

/** It follows no redirect, and reads nothing of the answer but its status. */
export async function post(
  router: Router,
  url: URL,
  delivery: Delivery,
  key: Uint8Array,
): Promise<Answer> {
  const signal = AbortSignal.timeout(ATTEMPT_MS);
  try {
    const request = (url.protocol === 'https:' ? https : http).request({
      ...(await router.routeTo(targetOf(url))),
      method: 'POST',
      path: url.pathname + url.search,
      headers: { host: url.host, 'content-type': 'application/json', ...signed(delivery, key) },
      agent: false,
      signal,
    });
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      // An answer of 101 brings neither of the other two.
      request.on('close', () => reject(new Error('The connection closed.')));
      request.on('response', resolve).on('error', reject).end(delivery.body);
    });
    response.destroy();
    return { status: response.statusCode };
  } catch (error) {
    return { error: signal.aborted ? `No answer in ${ATTEMPT_MS / 1_000} s.` : messageOf(error) };
  }
}
