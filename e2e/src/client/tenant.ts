import { bodyOf, type Shapes } from '@sessionboxer/sdk';
import { answerOf, Api, WAIT } from './api.js';
import { Session } from './session.js';
import * as shapes from './shapes.js';

export class Tenant {
  constructor(readonly api: Api) {}

  static async create(operator: Api, name = 'Tests'): Promise<Tenant> {
    const { apiKey } = shapes.createdTenant.parse(
      await bodyOf(operator.typed.POST('/v1/admin/tenants', { body: { name } })),
    );
    return new Tenant(new Api(operator.url, apiKey));
  }

  /** Asks for a session, with the `shell` agent unless another is named, and does not wait. */
  async create(request: Partial<Shapes['NewSession']> = {}): Promise<Session> {
    const body = { agent: 'shell', ...request };
    return Session.of(this.api, await bodyOf(this.api.typed.POST('/v1/sessions', { body })));
  }

  /** A session whose box is up. */
  async start(request: Partial<Shapes['NewSession']> = {}): Promise<Session> {
    const call = this.api.typed.POST('/v1/sessions', {
      body: { agent: 'shell', ...request },
      headers: WAIT,
    });
    return Session.started(this.api, await bodyOf(call));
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

  answer(id: string, answer: 'allow' | 'deny'): Promise<shapes.Approval> {
    return answerOf(
      shapes.approval,
      this.api.typed.POST(`/v1/approvals/{id}/${answer}`, { params: { path: { id } } }),
    );
  }

  schedules(): Promise<shapes.Schedule[]> {
    return this.api.list('/v1/schedules', shapes.schedule);
  }

  runNow(id: string): Promise<shapes.Run> {
    return answerOf(
      shapes.run,
      this.api.typed.POST('/v1/schedules/{id}/runs', { params: { path: { id } } }),
    );
  }

  settings(): Promise<shapes.Settings> {
    return answerOf(shapes.settings, this.api.typed.GET('/v1/settings'));
  }

  changeSettings(body: Shapes['SettingsChange']): Promise<shapes.Settings> {
    return answerOf(shapes.settings, this.api.typed.PATCH('/v1/settings', { body }));
  }

  async setCredential(
    name: string,
    { token, baseUrl }: { token: string; baseUrl: string },
  ): Promise<void> {
    await this.api.typed.PUT('/v1/credentials/{name}', {
      params: { path: { name } },
      body: { token, baseUrl },
    });
  }
}
