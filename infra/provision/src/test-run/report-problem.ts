import { SetupError } from '../setup-error.js';
import { Interrupted } from '../system/interrupt.js';

/** One that explains itself needs no stack. */
export function reportProblem(problem: unknown): void {
  const explained = problem instanceof SetupError || problem instanceof Interrupted;
  console.error(explained ? problem.message : problem);
}
