// An offer is large, and no rule of a session depends on older ones. So it has a stream of its own,
// which keeps only the newest.
import { create, equals } from '@bufbuild/protobuf';
import { type Offer, OfferNotedSchema, OfferSchema } from '@sessionboxer/contracts';
import { type Transaction, unpack } from '@sessionboxer/event-store';

export const SESSION_OFFER = 'offer';
export const AGENT_OFFER = 'agent-offer';

type Kind = typeof SESSION_OFFER | typeof AGENT_OFFER;
export type OfferPart = Pick<Offer, 'options'> | Pick<Offer, 'commands'>;

export async function offerOf(tx: Transaction, kind: Kind, key: string): Promise<Offer> {
  const last = await tx.stream(kind, key).last();
  return (last && unpack([OfferNotedSchema], last).offer) ?? create(OfferSchema);
}

export async function noteOffer(
  tx: Transaction,
  kind: Kind,
  key: string,
  part: OfferPart,
): Promise<void> {
  const stream = tx.stream(kind, key);
  await stream.lock();
  const before = await offerOf(tx, kind, key);
  const offer = { ...before, ...part };
  if (equals(OfferSchema, before, offer)) return;
  await tx.log(kind, key, [create(OfferNotedSchema, { offer })]);
  await stream.eraseHistory();
}
