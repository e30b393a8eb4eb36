import type { Report } from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { AGENT_OFFER, noteOffer, type OfferPart, SESSION_OFFER } from '../offers/offer-store.js';
import { agentChose } from '../offers/offers.js';
import { questionAsked, questionWithdrawn } from '../questions/questions.js';
import { runOnSession } from '../session/run-on-session.js';
import { session } from '../session/session.js';
import { tokensCounted } from './usage.js';

/** Hands what a box says about its agent to the rule that it concerns. */
export async function takeReport(tx: Transaction, id: string, { news }: Report): Promise<unknown> {
  switch (news.case) {
    case 'options':
      return takeOffer(tx, id, { options: news.value });
    case 'commands':
      return takeOffer(tx, id, { commands: news.value });
    case 'chosen':
      return runOnSession(tx, id, agentChose(news.value));
    case 'tokens':
      return runOnSession(tx, id, tokensCounted(news.value));
    case 'question':
      return runOnSession(tx, id, questionAsked(news.value));
    case 'withdrawn':
      return runOnSession(tx, id, questionWithdrawn(news.value));
    // From a newer kit.
    case undefined:
      return;
  }
}

async function takeOffer(tx: Transaction, id: string, part: OfferPart): Promise<void> {
  // Holds off a deletion, which would otherwise leave the offer behind.
  await tx.stream(session.kind, id).lock();
  const { profile } = await tx.load(session, id);
  if (!profile) return;
  await noteOffer(tx, SESSION_OFFER, id, part);
  await noteOffer(tx, AGENT_OFFER, profile.agent, part);
}
