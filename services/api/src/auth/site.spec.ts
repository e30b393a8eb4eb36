import { describe, expect, it } from '@jest/globals';
import { Site } from './site.js';

const site = new Site({
  SESSIONBOXER_HOST: '0.0.0.0',
  SESSIONBOXER_PORT: 4000,
  SESSIONBOXER_PUBLIC_URL: 'https://boxes.example.com',
  SESSIONBOXER_OTHER_NAMES: ['api'],
});
const host = 'boxes.example.com';

describe('the site', () => {
  it.each([host, 'BOXES.example.com:443', 'api:4000', 'localhost:1', '10.0.0.1:4000', '[::1]:80'])(
    'answers as %s',
    (name) => {
      expect(() => site.checkHost(name)).not.toThrow();
    },
  );

  it.each([undefined, '', 'example.com', `${host}.example.net`, '127.0.0.1.example.net'])(
    'does not answer as %p',
    (name) => {
      expect(() => site.checkHost(name)).toThrow('SESSIONBOXER_OTHER_NAMES');
    },
  );

  it('takes a cookie from its own pages, and for a plain visit', () => {
    expect(() => site.checkOrigin('POST', { host, origin: `https://${host}` })).not.toThrow();
    expect(() => site.checkOrigin('GET', { host })).not.toThrow();
  });

  it.each([undefined, 'null', `http://${host}`, `https://${host}:8443`, `https://a.${host}`])(
    'takes no cookie for a change from %p',
    (origin) => {
      expect(() => site.checkOrigin('POST', { host, origin })).toThrow('use an API key');
    },
  );
});
