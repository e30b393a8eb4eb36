import { z } from 'zod';

export interface Tally {
  readonly passed: number;
  readonly failed: number;
}

const jestReport = z.object({
  numPassedTests: z.int(),
  numFailedTests: z.int(),
  numRuntimeErrorTestSuites: z.int(),
});

/** A file that did not load is a failure, and a Jest that failed never counts none. */
export function tallyOf(reportJson: string | undefined, jestSucceeded: boolean): Tally {
  const least = jestSucceeded ? 0 : 1;
  if (reportJson === undefined) return { passed: 0, failed: least };
  const report = jestReport.safeParse(JSON.parse(reportJson)).data;
  if (!report) return { passed: 0, failed: least };
  const failed = report.numFailedTests + report.numRuntimeErrorTestSuites;
  return { passed: report.numPassedTests, failed: Math.max(failed, least) };
}
