import pg from 'pg';

/** A list in a query gives a new text for each length, so there has to be an end. */
const MAX_STATEMENTS = 300;

/**
 * PostgreSQL keeps a prepared statement's plan until its table is next analysed. It must not be one
 * that suits only the few rows that the table had at first.
 */
export const PLANNER_OPTIONS = '-c enable_seqscan=off -c jit=off';

/** Prepares each statement that has values: planning a short one costs more than running it. */
export class PreparingClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    const names = new Map<string, string>();
    const send = this.query.bind(this);
    const query = (text: unknown, values: unknown, ...rest: unknown[]): unknown => {
      if (typeof text !== 'string' || !Array.isArray(values) || values.length === 0)
        return Reflect.apply(send, this, [text, values, ...rest]);
      if (!names.has(text) && names.size < MAX_STATEMENTS) names.set(text, `s${names.size}`);
      return Reflect.apply(send, this, [{ name: names.get(text), text }, values, ...rest]);
    };
    // An override would have to repeat each of its seven signatures.
    Object.assign(this, { query });
  }
}
