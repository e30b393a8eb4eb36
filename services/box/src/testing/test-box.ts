import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';

import type { MessageInitShape } from '@bufbuild/protobuf';
import type { OrdersSchema, Output, Record, TurnResult, TurnSchema } from '@sessionboxer/contracts';
import {
  connectDocker,
  type Docker,
  dockerHost,
  execSocket,
  execStream,
  INSTALLATION_LABEL,
} from '@sessionboxer/docker';
import {
  DAEMON_COMMAND,
  DIAL_COMMAND,
  KIT,
  KIT_ROOT,
  RUN_DIR,
  SESSIONBOXER_MCP,
} from '@sessionboxer/link';
import * as z from 'zod';

import { type Handlers, RuntimeEnd } from './runtime-end.js';

type Init<Message> = Exclude<Message, { $typeName: string }>;
export type OrdersInit = Init<MessageInitShape<typeof OrdersSchema>>;
type TurnInit = Init<MessageInitShape<typeof TurnSchema>>;

export const SHELL = { command: KIT.node, args: [KIT.shellAgent], mcpServers: [SESSIONBOXER_MCP] };

const settings = z.object({
  DOCKER_HOST: dockerHost,
  SESSIONBOXER_BOX_IMAGE: z.string(),
  SESSIONBOXER_KIT_DIR: z.string(),
  SESSIONBOXER_INSTALLATION: z.string().default('boxtests'),
});

export interface PlayedTurn {
  result: TurnResult;
  pieces: Output['piece'][];
  text: string;
  warnings: string[];
}

/** The real daemon in a real container, with the test as its runtime. */
export class TestBox {
  private static readonly containers = new Set<Docker.Container>();

  handlers: Handlers = {};
  private orders: OrdersInit = { agent: SHELL, sessionJson: '{}' };
  private newestLink: RuntimeEnd | undefined;

  private constructor(readonly container: Docker.Container) {}

  static async create({ memoryMb = 1024, isWarm = true } = {}): Promise<TestBox> {
    const env = settings.parse(process.env);
    const container = await connectDocker(env.DOCKER_HOST).createContainer({
      Image: env.SESSIONBOXER_BOX_IMAGE,
      Cmd: DAEMON_COMMAND,
      User: 'root',
      WorkingDir: '/',
      Labels: { [INSTALLATION_LABEL]: env.SESSIONBOXER_INSTALLATION },
      HostConfig: {
        NetworkMode: 'none',
        Init: true,
        Binds: [`${env.SESSIONBOXER_KIT_DIR}:${KIT_ROOT}:ro`],
        Tmpfs: { [RUN_DIR]: '', ...(!isWarm && { [`${KIT_ROOT}/warm`]: '' }) },
        Memory: memoryMb * 1024 * 1024,
        MemorySwap: memoryMb * 1024 * 1024,
      },
    });
    TestBox.containers.add(container);
    await container.start();
    return new TestBox(container);
  }

  static async ready(orders: OrdersInit = {}, handlers: Handlers = {}): Promise<TestBox> {
    const box = await TestBox.create();
    box.handlers = handlers;
    const { case: outcome, value } = await box.boot(orders);
    if (outcome === 'startFailure') throw new Error(value);
    return box;
  }

  static async removeAll(): Promise<void> {
    const containers = [...TestBox.containers];
    TestBox.containers.clear();
    await Promise.all(containers.map((container) => container.remove({ force: true })));
  }

  get link(): RuntimeEnd {
    if (!this.newestLink) throw new Error('Connect to the box first.');
    return this.newestLink;
  }

  async connect(): Promise<RuntimeEnd> {
    const link = new RuntimeEnd(await execSocket(this.container, DIAL_COMMAND), this.handlers);
    await link.until(() => link.bootId);
    this.newestLink = link;
    return link;
  }

  /** Connects, gives the first orders, and returns how the start went. */
  async boot(orders: OrdersInit = {}): Promise<Record['fact']> {
    const link = await this.connect();
    this.order({ turn: undefined, ...orders });
    return (await link.until(() => link.records.find(({ fact }) => fact.case !== 'report'))).fact;
  }

  /** Stops the box and boots it again, to take up the conversation that it had opened. */
  async reboot(): Promise<Record['fact']> {
    const [conversationId] = this.link.records.flatMap(({ fact }) =>
      fact.case === 'conversationOpened' ? [fact.value] : [],
    );
    await this.container.restart();
    return this.boot({ conversationId });
  }

  /** Sends the orders again, with these changes. */
  order(changes: OrdersInit = {}): void {
    this.orders = { ...this.orders, ...changes };
    this.link.send({ case: 'orders', value: this.orders });
  }

  begin(message: string, more: TurnInit = {}): TurnInit & { id: string } {
    const turn = { id: randomUUID(), text: message, ...more };
    this.order({ turn });
    return turn;
  }

  /** The turn as the newest link heard it. */
  async ending({ id }: { id: string }): Promise<PlayedTurn> {
    const { records } = this.link;
    const result = await this.link.until(() =>
      resultsIn(records).find(({ turnId }) => turnId === id),
    );
    const before = records.slice(
      0,
      records.findIndex(({ fact }) => fact.value === result),
    );
    const own = before.slice(before.findLastIndex(({ fact }) => fact.case === 'turnResult') + 1);
    const pieces = piecesIn(own);
    const warnings = pieces.flatMap((piece) => (piece.case === 'warning' ? [piece.value] : []));
    return { result, pieces, text: textIn(own), warnings };
  }

  play(message: string, more?: TurnInit): Promise<PlayedTurn> {
    return this.ending(this.begin(message, more));
  }

  async heard(words: string): Promise<void> {
    await this.link.until(() => textIn(this.link.records).includes(words));
  }

  /** Runs a script as root, and returns its standard output. */
  async sh(script: string): Promise<string> {
    return text(await execStream(this.container, ['sh', '-c', script]));
  }
}

export function resultsIn(records: Record[]): TurnResult[] {
  return records.flatMap(({ fact }) => (fact.case === 'turnResult' ? [fact.value] : []));
}

export function textIn(records: Record[]): string {
  return piecesIn(records)
    .map((piece) => (piece.case === 'text' ? piece.value : ''))
    .join('');
}

function piecesIn(records: Record[]): Output['piece'][] {
  return records.flatMap(({ fact }) => (fact.case === 'output' ? [fact.value.piece] : []));
}
