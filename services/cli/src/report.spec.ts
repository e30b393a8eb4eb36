import { describe, expect, it } from '@jest/globals';
import { Interrupted, SetupError } from '@sessionboxer/provision';
import { ConfigError } from '@sessionboxer/service-kit';
import { CommandError, report } from './report.js';

function reported(error: unknown) {
  const printed: unknown[] = [];
  return { exitCode: report(error, (text) => printed.push(text)), printed };
}

describe('the end of a command', () => {
  it.each([
    [new Interrupted('Stopped by SIGINT.'), 0],
    [new CommandError('The port is taken.'), 1],
    [new SetupError('Install Docker.'), 1],
    [new ConfigError(['SESSIONBOXER_PORT is not valid']), 2],
  ])('shows %s without a stack', (error, exitCode) => {
    expect(reported(error)).toEqual({ exitCode, printed: [error.message] });
  });

  it('shows an unforeseen error whole', () => {
    const bug = new TypeError('Not a function.');
    expect(reported(bug)).toEqual({ exitCode: 1, printed: [bug] });
  });

  it('is a failure if the clean-up after Ctrl-C fails', () => {
    const both = new SuppressedError(new CommandError('Stuck.'), new Interrupted('Stopped.'));
    expect(reported(both)).toEqual({ exitCode: 1, printed: ['Stopped.', 'Stuck.'] });
  });
});
