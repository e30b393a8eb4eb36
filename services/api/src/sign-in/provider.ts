import { create } from '@bufbuild/protobuf';
import { Inject, Injectable } from '@nestjs/common';
import { type Person, PersonSchema, present, Refusal } from '@sessionboxer/contracts';
import { CONFIG, type Logger, LOGGER } from '@sessionboxer/service-kit';
import * as oidc from 'openid-client';
import { z } from 'zod';
import { Site } from '../auth/site.js';
import type { ApiConfig } from '../config.js';

/** What ties the provider's answer to the browser that was sent there. */
export const challenge = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });

export type Challenge = z.output<typeof challenge>;

const verifiedEmail = z.object({ email: z.email(), email_verified: z.literal(true) });

/** The OpenID Connect provider, if the operator has named one. */
@Injectable()
export class Provider {
  private readonly callback: string;
  private discovered?: oidc.Configuration;

  constructor(
    site: Site,
    @Inject(CONFIG) private readonly config: ApiConfig,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {
    this.callback = `${site.url}/auth/callback`;
  }

  get exists(): boolean {
    return this.config.SESSIONBOXER_OIDC_ISSUER !== undefined;
  }

  async begin(): Promise<{ url: URL; challenge: Challenge }> {
    const [state, nonce] = [oidc.randomState(), oidc.randomNonce()];
    const verifier = oidc.randomPKCECodeVerifier();
    const url = oidc.buildAuthorizationUrl(await this.discover(), {
      redirect_uri: this.callback,
      scope: 'openid email',
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      state,
      nonce,
    });
    return { url, challenge: { state, nonce, verifier } };
  }

  async finish(query: string, { state, nonce, verifier }: Challenge): Promise<Person> {
    const provider = await this.discover();
    try {
      const tokens = await oidc.authorizationCodeGrant(provider, new URL(this.callback + query), {
        expectedState: state,
        expectedNonce: nonce,
        pkceCodeVerifier: verifier,
      });
      const claims = present(tokens.claims(), 'ID token');
      // A provider may keep the address out of the token.
      const profile =
        'email' in claims || !provider.serverMetadata().userinfo_endpoint
          ? claims
          : await oidc.fetchUserInfo(provider, tokens.access_token, claims.sub);
      const { email } = verifiedEmail.safeParse(profile).data ?? {};
      return create(PersonSchema, { subject: JSON.stringify([claims.iss, claims.sub]), email });
    } catch (error) {
      this.report(error);
      const message = 'The provider did not confirm the sign-in. Begin again at /auth/login.';
      throw new Refusal('unauthenticated', 'sign_in_failed', message);
    }
  }

  private async discover(): Promise<oidc.Configuration> {
    const { SESSIONBOXER_OIDC_ISSUER: issuer, SESSIONBOXER_OIDC_CLIENT_ID: id = '' } = this.config;
    if (issuer === undefined) {
      const message = 'There is no sign-in provider. Get a link with `sessionboxer link`.';
      throw new Refusal('not_found', 'no_provider', message);
    }
    const secret = oidc.ClientSecretBasic(this.config.SESSIONBOXER_OIDC_CLIENT_SECRET);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- The setting takes http for loopback alone.
    const execute = issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : [];
    try {
      return (this.discovered ??= await oidc.discovery(issuer, id, undefined, secret, { execute }));
    } catch (error) {
      this.report(error);
      const message = "The sign-in provider is not answering. The operator's log says more.";
      throw new Refusal('unavailable', 'provider_unavailable', message);
    }
  }

  /** Not the whole error, whose cause may hold a token. */
  private report(error: unknown): void {
    const about = z.object({ message: z.string(), error: z.string().optional() });
    this.logger.warn({ reason: about.safeParse(error).data }, 'A sign-in failed');
  }
}
