import { clamp } from '../../lib/numbers.ts';
import { button, type Child, el, fill } from './dom.ts';
import { empty, grouped } from './widgets.ts';

/** Tells a PagedList how to draw its items. */
export interface ListView<Item> {
  /** The CSS class that lays out the columns. */
  name: string;
  header: string[];
  pageSize: number;
  keyOf(item: Item): string | number;
  cells(item: Item): Child[];
  /** Builds the details of a row. It is called only when the row is opened. */
  details(item: Item): Child[];
}

/** A paged list of expandable rows, newest first. New data keeps the reader's page and open rows as they were. */
export class PagedList<Item> {
  readonly node = el('div');
  readonly #open = new Set<string | number>();
  readonly #rows = el('div');
  readonly #range = el('span.range');
  readonly #newest = button('Newest', () => this.turnTo(0));
  readonly #newer = button('Newer', () => this.turnTo(this.#page - 1));
  readonly #older = button('Older', () => this.turnTo(this.#page + 1));
  readonly #oldest = button('Oldest', () => this.turnTo(Number.POSITIVE_INFINITY));
  #items: readonly Item[] = [];
  #page = 0;
  readonly #view: ListView<Item>;

  constructor(view: ListView<Item>) {
    this.#view = view;
    this.node.className = `list ${view.name}`;
  }

  /** Shows `items`, which must be given oldest first. */
  show(items: readonly Item[], whenEmpty: string): void {
    this.#items = items.toReversed();
    if (items.length === 0) {
      fill(this.node, empty(whenEmpty));
      return;
    }
    const header = this.#view.header.map((title) => el('span', title));
    const paged = items.length > this.#view.pageSize;
    const pager = el(
      'div.pager',
      this.#range,
      ...(paged ? [this.#newest, this.#newer, this.#older, this.#oldest] : []),
    );
    fill(this.node, header.length > 0 && el('div.row.head', ...header), this.#rows, pager);
    this.turnTo(this.#page);
  }

  turnTo(page: number): void {
    const { pageSize } = this.#view;
    const lastPage = Math.max(0, Math.ceil(this.#items.length / pageSize) - 1);
    this.#page = clamp(page, 0, lastPage);
    const first = this.#page * pageSize;
    const shown = this.#items.slice(first, first + pageSize);
    fill(this.#rows, ...shown.map((item) => this.#row(item)));
    fill(this.#range, `${grouped(first + 1)}–${grouped(first + shown.length)} of ${grouped(this.#items.length)}`);
    for (const back of [this.#newest, this.#newer]) back.disabled = this.#page === 0;
    for (const on of [this.#older, this.#oldest]) on.disabled = this.#page === lastPage;
  }

  /** Turns to an item's page, opens it and scrolls to it. */
  reveal(key: string | number): void {
    const index = this.#items.findIndex((item) => this.#view.keyOf(item) === key);
    if (index < 0) return;
    this.#open.add(key);
    this.turnTo(Math.floor(index / this.#view.pageSize));
    this.#rows.children[index % this.#view.pageSize]?.scrollIntoView();
  }

  #row(item: Item): HTMLElement {
    const key = this.#view.keyOf(item);
    const row = el('details', el('summary.row', ...this.#view.cells(item).map((cell) => el('span', cell))));
    const build = () => {
      if (row.children.length === 1) row.append(el('div.opened', ...this.#view.details(item)));
    };
    row.open = this.#open.has(key);
    if (row.open) build();
    row.addEventListener('toggle', () => {
      if (row.open) build();
      this.#open[row.open ? 'add' : 'delete'](key);
    });
    return row;
  }
}
