import type { StateKey } from '../lib/state-key.ts';
import { Store } from './store.ts';

export type { StateKey };

/** Stores single JSON values by name. */
export class StateStore extends Store {
  get<T>(key: StateKey<T>): T | undefined {
    const row = this.sql<{ value: string }>('SELECT value FROM state WHERE key = ?').get(key);
    return row && JSON.parse(row.value);
  }

  set<T>(key: StateKey<T>, value: NoInfer<T>): void {
    this.sql('INSERT INTO state VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value').run(
      key,
      JSON.stringify(value),
    );
  }
}
