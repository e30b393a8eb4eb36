import { afterAll, afterEach, beforeAll } from '@jest/globals';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import type { Api } from '../../client/api.js';
import { launchChromium, Visit } from '../../harness/browser.js';
import { stack } from '../fixtures.js';

let browser: Browser;
const visits: Visit[] = [];

/** Call it in a `describe`. A test there fails if one of its pages has had a mishap. */
export function useChromium(): void {
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    const ended = visits.splice(0);
    for (const each of ended) await each[Symbol.asyncDispose]();
    const mishaps = ended.flatMap((each) => each.mishaps);
    if (mishaps.length > 0) throw new Error(mishaps.join('\n'));
  });
  afterAll(() => browser.close());
}

/** Without a key, nobody is signed in. */
export async function visitAs(api?: Api, options?: BrowserContextOptions): Promise<Visit> {
  const visit = await (api
    ? Visit.signedIn(browser, api, options)
    : Visit.open(browser, stack.url, options));
  visits.push(visit);
  return visit;
}

export function press(within: Page | Locator, name: string): Promise<void> {
  const named = { name, exact: true };
  return within
    .getByRole('button', named)
    .or(within.getByRole('link', named))
    .or(within.getByRole('menuitem', named))
    .click();
}

/** Answers the question that comes before something is destroyed. */
export function confirm(page: Page, verb: string): Promise<void> {
  return press(page.getByRole('alertdialog'), verb);
}

export function composerOf(page: Page): Locator {
  return page.getByRole('textbox', { name: 'Message' });
}

export async function write(page: Page, text: string): Promise<void> {
  await composerOf(page).fill(text);
  await composerOf(page).press('Enter');
}

export function inChat(page: Page, text: string): Locator {
  return page.getByRole('log').getByText(text, { exact: true });
}
