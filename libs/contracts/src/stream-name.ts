export function streamName(kind: string, key: string): string {
  return `${kind}/${key}`;
}

/** What a stream is about, nearly always a session. Events with one key are delivered in order. */
export function keyOf(stream: string): string {
  return stream.slice(stream.indexOf('/') + 1);
}
