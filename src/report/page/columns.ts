/** A list of rows stored as one array per field, which names each key once and compresses better. */
export type Columnar<Row> = { [Key in keyof Row]?: Row[Key][] };

export function toColumns<Row extends object>(rows: readonly Row[]): Columnar<Row> {
  const keys = Object.keys(rows[0] ?? {}) as (keyof Row)[];
  return Object.fromEntries(keys.map((key) => [key, rows.map((row) => row[key])])) as Columnar<Row>;
}

export function toRows<Row>(columns: Columnar<Row>): Row[] {
  const entries = Object.entries(columns) as [string, unknown[]][];
  return (entries[0]?.[1] ?? []).map((_, index) => {
    const row: Record<string, unknown> = {};
    for (const [key, values] of entries) row[key] = values[index];
    return row as Row;
  });
}
