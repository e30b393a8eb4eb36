import { Api, WAIT } from './api.js';
import { Session } from './session.js';
import * as shapes from './shapes.js';

export class Tenant {
  constructor(readonly api: Api) {}

  static async create(operator: Api, name = 'Tests'): Promise<Tenant> {
    const { apiKey } = shapes.createdTenant.parse(
      await operator.call('POST', '/v1/admin/tenants', { name }),
    );
    return new Tenant(new Api(operator.url, apiKey));
  }

  /** Asks for a session, with the `shell` agent unless another is named, and does not wait. */
  async create(request: object = {}): Promise<Session> {
    return Session.of(
      this.api,
      await this.api.call('POST', '/v1/sessions', { agent: 'shell', ...request }),
    );
  }

  /** A session whose box is up. */
  async start(request: object = {}): Promise<Session> {
    return Session.started(
      this.api,
      await this.api.call('POST', '/v1/sessions', { agent: 'shell', ...request }, WAIT),
    );
  }

  sessions(): Promise<shapes.SessionView[]> {
    return this.api.list('/v1/sessions', shapes.session);
  }

  async deleteSessions(): Promise<void> {
    for (const { id } of await this.sessions()) await new Session(this.api, id).delete();
  }

  approvals(query = ''): Promise<shapes.Approval[]> {
    return this.api.list(`/v1/approvals${query}`, shapes.approval);
  }

  async answer(id: string, answer: 'allow' | 'deny'): Promise<shapes.Approval> {
    return shapes.approval.parse(await this.api.call('POST', `/v1/approvals/${id}/${answer}`));
  }

  schedules(): Promise<shapes.Schedule[]> {
    return this.api.list('/v1/schedules', shapes.schedule);
  }

  async runNow(scheduleId: string): Promise<shapes.Run> {
    return shapes.run.parse(await this.api.call('POST', `/v1/schedules/${scheduleId}/runs`));
  }

  async settings(): Promise<shapes.Settings> {
    return shapes.settings.parse(await this.api.call('GET', '/v1/settings'));
  }

  async changeSettings(change: Partial<shapes.Settings>): Promise<shapes.Settings> {
    return shapes.settings.parse(await this.api.call('PATCH', '/v1/settings', change));
  }

  async setCredential(
    name: string,
    { token, baseUrl }: { token: string; baseUrl: string },
  ): Promise<void> {
    await this.api.call('PUT', `/v1/credentials/${name}`, { token, baseUrl });
  }
}
