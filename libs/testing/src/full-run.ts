/** `npm run test:full`. The usual run has to end within half an hour on two cores. */
export const IS_FULL = process.env['SESSIONBOXER_TEST_FULL'] === '1';
