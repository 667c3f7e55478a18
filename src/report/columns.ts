/** A list of like objects, field by field: the keys are written once, and like values lie together and compress well. */
export type Columns<Row> = { [Key in keyof Row]?: Row[Key][] };

export function toColumns<Row extends object>(rows: readonly Row[]): Columns<Row> {
  const keys = Object.keys(rows[0] ?? {}) as (keyof Row)[];
  return Object.fromEntries(keys.map((key) => [key, rows.map((row) => row[key])])) as Columns<Row>;
}

export function toRows<Row>(columns: Columns<Row>): Row[] {
  const entries = Object.entries(columns) as [string, unknown[]][];
  return (entries[0]?.[1] ?? []).map((_, index) => {
    const row: Record<string, unknown> = {};
    for (const [key, values] of entries) row[key] = values[index];
    return row as Row;
  });
}
