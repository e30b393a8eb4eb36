import { generateKeyPairSync, randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import Provider from 'oidc-provider';
import { LoopbackServer } from './loopback-server.js';

const CLIENT_ID = 'sessionboxer';
const LIFETIME_SECONDS = 600;

/** The real `oidc-provider`. In place of its forms, it signs in whoever `account` names. */
export class SignInProvider extends LoopbackServer {
  account = '';
  private readonly secret = randomUUID();
  private provider?: Provider;

  /** Gives the settings with which the API at that URL uses it. */
  register(apiUrl: string): Record<string, string> {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2_048 });
    const lifetimes = ['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map(
      (name): [string, number] => [name, LIFETIME_SECONDS],
    );
    this.provider = new Provider(this.url, {
      clients: [
        {
          client_id: CLIENT_ID,
          client_secret: this.secret,
          redirect_uris: [`${apiUrl}/auth/callback`],
        },
      ],
      jwks: { keys: [privateKey.export({ format: 'jwk' })] },
      cookies: { keys: [randomUUID()] },
      features: { devInteractions: { enabled: false } },
      pkce: { required: () => true },
      claims: { email: ['email', 'email_verified'] },
      ttl: Object.fromEntries(lifetimes),
      findAccount: (_context, sub) => ({
        accountId: sub,
        claims: () => ({ sub, email: `${sub}@example.com`, email_verified: sub !== 'unverified' }),
      }),
    });
    return {
      SESSIONBOXER_OIDC_ISSUER: this.url,
      SESSIONBOXER_OIDC_CLIENT_ID: CLIENT_ID,
      SESSIONBOXER_OIDC_CLIENT_SECRET: this.secret,
    };
  }

  protected async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { provider, account: accountId } = this;
    if (!provider) throw new Error('Register the API first.');
    if (!request.url?.startsWith('/interaction/')) return provider.callback()(request, response);
    const grant = new provider.Grant({ accountId, clientId: CLIENT_ID });
    grant.addOIDCScope('openid email');
    const outcome = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, outcome);
  }
}
