import { CREATE_CALL_RATES } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CallRates1798156804100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(CREATE_CALL_RATES);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE call_rates');
  }
}
