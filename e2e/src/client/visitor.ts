const MAX_REDIRECTS = 20;

/** As much of a browser as signing in takes: it keeps cookies, and follows redirects. */
export class Visitor {
  /** Each as the server set it. As in a browser, all ports of a host share them. */
  readonly cookies = new Map<string, string>();

  async visit(
    start: string,
    first: { method?: string; headers?: Record<string, string> } = {},
  ): Promise<Response> {
    let [url, init] = [start, first];
    for (let redirects = 0; redirects < MAX_REDIRECTS; redirects++) {
      const response = await this.step(url, init);
      const location = response.headers.get('location');
      if (location === null) return response;
      [url, init] = [new URL(location, url).href, {}];
    }
    throw new Error(`${start} redirects without end.`);
  }

  /** Who it is if the visit leads to the console, or else the refusal. */
  async outcomeOf(...visit: Parameters<Visitor['visit']>): Promise<unknown> {
    const response = await this.visit(...visit);
    const isConsole = response.headers.get('content-type')?.startsWith('text/html');
    return (isConsole ? await this.step(new URL('/v1/me', response.url).href) : response).json();
  }

  async step(
    url: string,
    { method, headers }: { method?: string; headers?: Record<string, string> } = {},
  ): Promise<Response> {
    const cookie = [...this.cookies.values()].map((it) => it.split(';')[0]).join('; ');
    const response = await fetch(url, {
      method,
      headers: { cookie, ...headers },
      redirect: 'manual',
    });
    for (const set of response.headers.getSetCookie()) {
      const [, name = '', value] = /^([^=]*)=([^;]*)/.exec(set) ?? [];
      if (value) this.cookies.set(name, set);
      else this.cookies.delete(name);
    }
    return response;
  }
}
