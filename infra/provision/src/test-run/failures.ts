import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';

const MOST_TESTS_A_FILE = 3;
const MOST_LINES_A_REASON = 12;

const jestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string(),
      assertionResults: z.array(
        z.object({ fullName: z.string(), failureMessages: z.array(z.string()).nullable() }),
      ),
    }),
  ),
});

/** A few lines on each file that failed, short enough for the end of a log. */
export function failuresIn(reportJson: string | undefined): string[] {
  const files = jestReport.safeParse(JSON.parse(reportJson ?? 'null')).data?.testResults ?? [];
  return files
    .filter(({ status }) => status === 'failed')
    .map(({ name, message, assertionResults }) => {
      const failed = assertionResults.flatMap(({ fullName, failureMessages }) =>
        failureMessages?.[0] === undefined ? [] : [`${fullName}\n${startOf(failureMessages[0])}`],
      );
      const shown = failed.length > 0 ? failed.slice(0, MOST_TESTS_A_FILE) : [startOf(message)];
      const more = failed.length - MOST_TESTS_A_FILE;
      return [`FAILED ${name}`, ...shown, ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
    });
}

function startOf(reason: string): string {
  const lines = stripVTControlCharacters(reason).split('\n');
  return lines
    .slice(0, MOST_LINES_A_REASON)
    .map((line) => `    ${line}`)
    .join('\n');
}
