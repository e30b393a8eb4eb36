import { MASK } from '@sessionboxer/service-kit';

/** For the body of a refusal, in which a gateway may repeat the token. The length stays. */
export async function* withoutToken(
  body: AsyncIterable<Buffer>,
  token: string,
): AsyncGenerator<Buffer> {
  let held = '';
  for await (const chunk of body) {
    const text = (held + chunk.toString('latin1')).replaceAll(token, MASK.repeat(token.length));
    const cut = Math.max(0, text.length - token.length + 1);
    held = text.slice(cut);
    yield Buffer.from(text.slice(0, cut), 'latin1');
  }
  yield Buffer.from(held, 'latin1');
}
