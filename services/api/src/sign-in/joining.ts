import { Refusal } from '@sessionboxer/contracts';
import type { Provider } from './provider.js';

/** Where there is a provider, holding an invitation's link is not enough. */
export function requireProviderless({ exists }: Provider): void {
  if (!exists) return;
  const message = "Open the invitation's link in a browser, and sign in there.";
  throw new Refusal('forbidden', 'sign_in_required', message);
}
