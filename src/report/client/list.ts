import { clamp } from '../../lib/numbers.ts';
import { button, type Child, el, fill, patch } from './dom.ts';
import { type FilterSpec, Filters } from './filters.ts';
import { empty, grouped } from './widgets.ts';

type Key = string | number;

/** Tells a PagedList how to draw and filter its items. */
export interface ListView<Item> extends FilterSpec<Item> {
  header: string[];
  pageSize: number;
  /** What the list says while it has no items at all. */
  whenEmpty: string;
  keyOf(item: Item): Key;
  cells(item: Item): Child[];
  /** Builds the details of a row. It is called only while the row is open. */
  details(item: Item): Child[];
}

/** A filtered, paged list of expandable rows. New data moves no row that the reader has opened, focused or paged to. */
export class PagedList<Item> {
  readonly node: HTMLElement;
  readonly #view: ListView<Item>;
  readonly #filters: Filters<Item>;
  readonly #rows = el('div');
  readonly #message = empty('');
  readonly #range = el('span.range');
  readonly #toFirst = button('First', () => this.#turnTo(0));
  readonly #back = button('Previous', () => this.#turnTo(this.#first - this.#view.pageSize));
  readonly #on = button('Next', () => this.#turnTo(this.#first + this.#view.pageSize));
  readonly #toLast = button('Last', () => this.#turnTo(this.#pageStart(this.#matches.length - 1)));
  readonly #table: HTMLElement;
  #all: readonly Item[] = [];
  #matches: readonly Item[] = [];
  #drawn = new Map<Key, HTMLDetailsElement>();
  /** The index of the first row shown, and whether the reader chose it by turning pages. */
  #first = 0;
  #turned = false;

  constructor(view: ListView<Item>) {
    this.#view = view;
    this.#filters = new Filters(view, () => {
      this.#matches = this.#filters.apply(this.#all);
      this.#turnTo(0);
    });
    const header = view.header.length > 0 && el('div.row.head', ...view.header.map((title) => el('span', title)));
    const pager = el('div.pager', this.#range, this.#toFirst, this.#back, this.#on, this.#toLast);
    this.#table = el('div', header, this.#rows, pager);
    this.node = el(`div.list.${view.name}`, this.#filters.node, this.#message, this.#table);
  }

  /** Shows `items`, which must be given oldest first. */
  show(items: readonly Item[]): void {
    const [topKey] = this.#drawn.keys();
    const reading = this.#turned || this.#rows.querySelector('.entry[open]') || this.#rows.matches(':focus-within');
    this.#all = items.toReversed();
    this.#matches = this.#filters.apply(this.#all);
    const top = reading ? this.#indexOf(topKey) : 0;
    this.#draw(top < 0 ? this.#first : top);
  }

  /** Turns to an item's page, opens it and moves the focus to it. Filters that would hide it are cleared. */
  reveal(key: Key): void {
    if (this.#indexOf(key) < 0) this.#filters.clear();
    this.#turnTo(this.#pageStart(this.#indexOf(key)));
    const row = this.#drawn.get(key);
    if (!row) return;
    row.open = true;
    this.#draw(this.#first);
    row.querySelector('summary')?.focus({ preventScroll: true });
    row.scrollIntoView();
  }

  #indexOf(key: Key | undefined): number {
    return this.#matches.findIndex((item) => this.#view.keyOf(item) === key);
  }

  #pageStart(index: number): number {
    return index - (index % this.#view.pageSize);
  }

  #turnTo(first: number): void {
    this.#turned = first > 0;
    this.#draw(first);
  }

  #draw(first: number): void {
    const { pageSize, keyOf, name, whenEmpty } = this.#view;
    const total = this.#matches.length;
    this.#first = clamp(first, 0, Math.max(0, total - 1));
    const shown = this.#matches.slice(this.#first, this.#first + pageSize);
    const end = this.#first + shown.length;

    const before = this.#drawn;
    this.#drawn = new Map(shown.map((item) => [keyOf(item), this.#row(item, before.get(keyOf(item)))]));
    for (const [key, row] of before) if (!this.#drawn.has(key)) row.remove();
    // A row that is already in its place is not inserted again, which would take the focus from it.
    for (const [index, row] of [...this.#drawn.values()].entries()) {
      if (this.#rows.children[index] !== row) this.#rows.insertBefore(row, this.#rows.children[index] ?? null);
    }

    this.#table.hidden = total === 0;
    this.#message.hidden = total > 0;
    fill(this.#message, this.#all.length > 0 ? `No ${name} match.` : whenEmpty);
    fill(this.#range, `${grouped(this.#first + 1)}–${grouped(end)} of ${grouped(total)}`);
    const arrived = this.#turned ? 0 : this.#first;
    patch(this.#toFirst, arrived > 0 ? `Show ${grouped(arrived)} new` : 'First');
    this.#toFirst.classList.toggle('info', arrived > 0);
    for (const turn of [this.#toFirst, this.#back]) turn.disabled = this.#first === 0;
    for (const turn of [this.#on, this.#toLast]) turn.disabled = end === total;
    for (const turn of [this.#toFirst, this.#back, this.#on, this.#toLast]) turn.hidden = shown.length === total;
  }

  #row(item: Item, row = el('details.entry')): HTMLDetailsElement {
    const draw = () => {
      const summary = el('summary.row', ...this.#view.cells(item).map((cell) => el('span', cell)));
      patch(row, summary, row.open && el('div.opened', ...this.#view.details(item)));
    };
    row.ontoggle = draw;
    draw();
    return row;
  }
}
