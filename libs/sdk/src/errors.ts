/** The server said no. Branch on `code`, and show `message`. */
export class Refused extends Error {
  override readonly name = 'Refused';

  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(detail);
  }

  /** A proxy in between may answer with something that is no problem document. */
  static async from(response: Response): Promise<Refused> {
    const body: unknown = await response.json().catch(() => undefined);
    const fields = new Map<string, unknown>(
      typeof body === 'object' && body ? Object.entries(body) : [],
    );
    const [code, detail] = [fields.get('code'), fields.get('detail')];
    const { status, url, headers } = response;
    return new Refused(
      status,
      typeof code === 'string' ? code : 'unexpected_answer',
      typeof detail === 'string'
        ? detail
        : `${url} answered ${status}, and not as Sessionboxer does.`,
      Number(headers.get('retry-after')) || undefined,
    );
  }
}

/** No answer came. The request may have been carried out all the same. */
export class Unreachable extends Error {
  override readonly name = 'Unreachable';

  constructor(url: string, cause: unknown) {
    super(`Sessionboxer does not answer at ${url}.`, { cause });
  }
}
