import { isDeepStrictEqual } from 'node:util';

import { create } from '@bufbuild/protobuf';
import {
  type AgentOption,
  type ChosenSettings,
  ChosenSettingsSchema,
  type Settable,
  type SlashCommand,
  withChosen,
} from '@sessionboxer/contracts';

import type { News } from '../link/journal.js';
import { offerIn, type Options, parseOptions } from './offer-updates.js';

/** What one agent process says that it offers, and what it has changed of that by itself. */
export class Offer {
  takesImages = false;
  private heard: Options = { options: [] };
  private commands: SlashCommand[] | undefined;
  /** The session's settings as last agreed on, with what the agent had reported then. */
  private agreed: { settings: Settable; options: Options } | undefined;
  private readonly reported = new Map<News['case'], News>();

  constructor(private readonly report: (news: News) => void) {}

  get isReporting(): boolean {
    return this.agreed !== undefined;
  }

  /** Takes the parameters of any session update. */
  hear(params: unknown): void {
    const { configOptions, commands } = offerIn(params);
    if (configOptions) this.hearOptions(configOptions);
    if (!commands) return;
    this.commands = commands;
    this.reportOffer();
  }

  hearOptions(configOptions: unknown): void {
    this.heard = parseOptions(configOptions);
  }

  /** The session's settings have been applied, so any change from now on is the agent's own. */
  beginReporting({ model, options }: Settable): void {
    this.agreed = { settings: { model, options }, options: this.heard };
    this.reportOffer();
  }

  /** Called after a turn and not during it, so that a mode that comes and goes is not kept. */
  reportChosen(): void {
    if (!this.agreed) return;
    const chosen = changesBetween(this.agreed.options, this.heard);
    const settings = withChosen(this.agreed.settings, chosen);
    if (!this.isSetTo(settings)) this.report({ case: 'chosen', value: chosen });
    this.beginReporting(settings);
  }

  isSetTo({ model, options }: Settable): boolean {
    return isDeepStrictEqual(this.agreed?.settings, { model, options });
  }

  /** The list may come after the first message does. */
  mayHaveCommand(wanted: string): boolean {
    return this.commands?.some(({ name }) => name === wanted) ?? true;
  }

  option(wanted: string): AgentOption | undefined {
    return this.heard.options.find(({ id }) => id === wanted);
  }

  private reportOffer(): void {
    const { agreed, commands } = this;
    if (!agreed) return;
    const forModel = agreed.settings.model;
    this.reportOnce({ case: 'options', value: { ...agreed.options, forModel } });
    if (commands) this.reportOnce({ case: 'commands', value: { commands } });
  }

  private reportOnce(news: News): void {
    if (isDeepStrictEqual(this.reported.get(news.case), news)) return;
    this.reported.set(news.case, news);
    this.report(news);
  }
}

/** An option that is new has its default, which is nobody's choice. */
function changesBetween(before: Options, after: Options): ChosenSettings {
  const model = after.model?.current;
  const now = new Map(after.options.map(({ id, current }) => [id, current]));
  const changed = before.options.flatMap(({ id, current }): [string, string][] => {
    const value = now.get(id) ?? current;
    return value === current ? [] : [[id, value]];
  });
  return create(ChosenSettingsSchema, {
    model: model === before.model?.current ? undefined : model,
    options: Object.fromEntries(changed),
    gone: before.options.map(({ id }) => id).filter((id) => !now.has(id)),
  });
}
