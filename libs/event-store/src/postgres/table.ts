import { present } from '@sessionboxer/contracts';
import type { EntityMetadata, EntitySchema, ObjectLiteral } from 'typeorm';
import { z } from 'zod';
import type { Sql } from './sql.js';

const anyRow = z.record(z.string(), z.unknown());

/**
 * The plainest statements on a table, for what every turn does: TypeORM takes longer to build one
 * than PostgreSQL takes to run it. Writes are not waited for.
 */
export class Table<Row extends ObjectLiteral> {
  private readonly metadata: EntityMetadata;

  constructor(
    private readonly sql: Sql,
    private readonly schema: EntitySchema<Row>,
  ) {
    this.metadata = sql.manager.dataSource.getMetadata(schema);
  }

  /** The rows that equal `where` in each of its columns. */
  async find(where: Partial<Row>, orderBy?: keyof Row & string): Promise<Row[]> {
    const { columns, tableName } = this.metadata;
    const names = columns.map(({ databaseName }) => `"${databaseName}"`);
    const order = orderBy === undefined ? '' : ` ORDER BY ${this.nameOf(orderBy)}`;
    const records = await this.sql.rows(
      anyRow,
      `SELECT ${names.join()} FROM ${tableName} WHERE ${this.pairs(where).join(' AND ')}${order}`,
      this.valuesOf(where),
    );
    return records.map((record) => this.rowOf(record));
  }

  insert(row: Partial<Row>): void {
    this.sql.send(this.insertOf(row), this.valuesOf(row));
  }

  /** Replaces the row that has the same primary key, if there is one. */
  put(row: Row): void {
    const key = this.metadata.primaryColumns.map(({ propertyName }) => this.nameOf(propertyName));
    this.sql.send(
      `${this.insertOf(row)} ON CONFLICT (${key.join()}) DO UPDATE SET ${this.pairs(row).join()}`,
      this.valuesOf(row),
    );
  }

  update(where: Partial<Row>, changes: Partial<Row>): void {
    const [conditions, count] = [this.pairs(where), Object.keys(where).length];
    this.sql.send(
      `UPDATE ${this.metadata.tableName} SET ${this.pairs(changes, count).join()}
       WHERE ${conditions.join(' AND ')}`,
      [...this.valuesOf(where), ...this.valuesOf(changes)],
    );
  }

  delete(where: Partial<Row>): void {
    this.sql.send(
      `DELETE FROM ${this.metadata.tableName} WHERE ${this.pairs(where).join(' AND ')}`,
      this.valuesOf(where),
    );
  }

  private insertOf(row: Partial<Row>): string {
    const names = Object.keys(row).map((property) => this.nameOf(property));
    const places = names.map((_name, index) => `$${index + 1}`);
    return `INSERT INTO ${this.metadata.tableName} (${names.join()}) VALUES (${places.join()})`;
  }

  private pairs(row: Partial<Row>, valuesBefore = 0): string[] {
    return Object.keys(row).map(
      (property, index) => `${this.nameOf(property)} = $${valuesBefore + index + 1}`,
    );
  }

  private valuesOf(row: Partial<Row>): unknown[] {
    const { driver } = this.metadata.dataSource;
    return Object.entries(row).map(([property, value]): unknown =>
      driver.preparePersistentValue(value, this.columnOf(property)),
    );
  }

  private rowOf(record: Record<string, unknown>): Row {
    const { columns, dataSource } = this.metadata;
    const row = this.sql.manager.create(this.schema);
    for (const column of columns) {
      const stored = record[column.databaseName];
      column.setEntityValue(row, dataSource.driver.prepareHydratedValue(stored, column));
    }
    return row;
  }

  private nameOf(property: string): string {
    return `"${this.columnOf(property).databaseName}"`;
  }

  private columnOf(property: string): EntityMetadata['columns'][number] {
    return present(this.metadata.findColumnWithPropertyName(property), `column ${property}`);
  }
}
