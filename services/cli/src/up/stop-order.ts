import { SERVICE_NAMES, type ServiceName } from '@sessionboxer/service-kit';

// No new request comes in, and then the runtime finishes its open calls while the rest still answer.
const ONE_AFTER_ANOTHER: readonly ServiceName[] = ['api', 'agents-runtime'];

/** Goes on past a service that fails to stop, and then throws the first failure. */
export async function stopInOrder(stop: (name: ServiceName) => Promise<void>): Promise<void> {
  const rest = SERVICE_NAMES.filter((name) => !ONE_AFTER_ANOTHER.includes(name));
  const outcomes: PromiseSettledResult<void>[] = [];
  for (const group of [...ONE_AFTER_ANOTHER.map((name) => [name]), rest]) {
    outcomes.push(...(await Promise.allSettled(group.map(stop))));
  }
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (failure) throw failure.reason;
}
