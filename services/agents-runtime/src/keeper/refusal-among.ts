import { type Record as BoxRecord, type TurnEnded, TurnOutcome } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { refusedTurn } from '../box/refused-turn.js';
import type { BoxLog } from './box-log.js';
import type { KeeperTools } from './keeper-tools.js';
import type { SessionBrief } from './session-brief.js';

/** The true end of a turn that these records end, if its last model call was refused. */
export async function refusalAmong(
  records: readonly BoxRecord[],
  { services }: KeeperTools,
  log: BoxLog,
  brief: SessionBrief,
): Promise<TurnEnded | undefined> {
  for (const { fact } of records) {
    if (fact.case !== 'turnResult' || fact.value.outcome === TurnOutcome.CANCELLED) continue;
    const { turnId } = fact.value;
    const call = brief.modelCalls.refusalOf(turnId);
    if (!call) continue;
    // The turn must end even if nobody can say which other agents there are.
    const listed =
      call.limit &&
      (await services.agents.listAgents({}, onBehalfOf(log.caller())).catch(() => undefined));
    return refusedTurn(turnId, call, {
      sessionId: log.sessionId,
      agent: await brief.agentName(),
      agents: listed?.agents ?? [],
      nowMs: Date.now(),
    });
  }
  return undefined;
}
