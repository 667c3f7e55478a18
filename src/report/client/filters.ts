// The controls above a list: a date range, a search, menus that count their choices, and a sort order.
import { button, type Child, el, patch } from './dom.ts';
import { grouped, sentence } from './widgets.ts';

/** A property that items are counted and filtered by. */
interface Facet<Item> {
  label: string;
  of(item: Item): string;
  /** Shows every choice with its count at once, instead of in a menu. */
  spread?: true;
}

export interface FilterSpec<Item> {
  /** The items' name in the plural, which is also the CSS class that lays out their columns. */
  name: string;
  facets: Facet<Item>[];
  /** Returns an item's UTC date as YYYY-MM-DD. Without it, the list has no date range. */
  dayOf?(item: Item): string;
  /** Returns all the words that an item shows. Without it, the list has no search. */
  textOf?(item: Item): string;
  /** The orders on offer besides newest first. */
  orders?: Record<string, (a: Item, b: Item) => number>;
  /** Says something about all the items in the date range, which are given newest first. */
  about?(items: readonly Item[]): Child;
}

const field = (label: string, control: HTMLElement) => el('label.field', el('span', label), control);

export class Filters<Item> {
  readonly node: HTMLElement;
  readonly #spec: FilterSpec<Item>;
  readonly #from = Object.assign(el('input'), { type: 'date' });
  readonly #to = Object.assign(el('input'), { type: 'date' });
  readonly #search = Object.assign(el('input'), { type: 'search' });
  readonly #order = el('select');
  readonly #about = el('p.note');
  readonly #facets: (Facet<Item> & { chosen: string; control: HTMLElement })[];
  readonly #onChange: () => void;

  constructor(spec: FilterSpec<Item>, onChange: () => void) {
    this.#spec = spec;
    this.#onChange = onChange;
    this.#facets = spec.facets.map((facet) => ({
      ...facet,
      chosen: '',
      control: el(facet.spread ? 'div.chips' : 'select'),
    }));
    this.#order.append(...['Newest first', ...Object.keys(spec.orders ?? {})].map((name) => new Option(name)));
    const fields = el(
      'div.fields',
      spec.dayOf && field('From', this.#from),
      spec.dayOf && field('To', this.#to),
      ...this.#facets.map(({ label, spread, control }) => !spread && field(label, control)),
      spec.orders && field('Sort', this.#order),
      spec.textOf && field('Search', this.#search),
    );
    fields.addEventListener('input', ({ target }) => {
      const facet = this.#facets.find(({ control }) => control === target);
      if (facet) facet.chosen = (target as HTMLSelectElement).value;
      onChange();
    });
    this.node = el('div.filters', fields, ...this.#facets.map(({ spread, control }) => spread && control), this.#about);
  }

  clear(): void {
    for (const input of [this.#from, this.#to, this.#search]) input.value = '';
    for (const facet of this.#facets) facet.chosen = '';
    this.#onChange();
  }

  /** Returns the items that match, in the chosen order, and updates the counts. `items` must be newest first. */
  apply(items: readonly Item[]): Item[] {
    const { dayOf, textOf, orders, about } = this.#spec;
    const [from, to] = [this.#from.value, this.#to.value || '9999'];
    const wanted = this.#search.value.trim().toLowerCase();
    const dated = dayOf ? items.filter((item) => dayOf(item) >= from && dayOf(item) <= to) : items;
    const found = wanted ? dated.filter((item) => textOf?.(item).toLowerCase().includes(wanted)) : dated;
    const passing = (ignored?: unknown) => {
      const active = this.#facets.filter((facet) => facet.chosen && facet !== ignored);
      return found.filter((item) => active.every(({ of, chosen }) => of(item) === chosen));
    };

    this.node.hidden = items.length === 0;
    patch(this.#about, about?.(dated));
    // Each choice's count is what choosing it would show, so it heeds every filter but its own.
    for (const facet of this.#facets) {
      const counts = new Map<string, number>(facet.chosen ? [[facet.chosen, 0]] : []);
      const counted = passing(facet);
      for (const choice of counted.map(facet.of)) counts.set(choice, (counts.get(choice) ?? 0) + 1);
      const choices = [...counts].sort(([a], [b]) => a.localeCompare(b));
      this.#drawChoices(facet, [['', counted.length], ...choices]);
    }
    const order = orders?.[this.#order.value];
    return order ? passing().sort(order) : passing();
  }

  #drawChoices(facet: { chosen: string; control: HTMLElement }, choices: [choice: string, count: number][]): void {
    const { control, chosen } = facet;
    if (control instanceof HTMLSelectElement) {
      patch(
        control,
        ...choices.map(([choice, count]) => new Option(`${sentence(choice || 'all')} (${grouped(count)})`, choice)),
      );
      if (control.value !== chosen) control.value = chosen;
      return;
    }
    const chips = choices.map(([choice, count]) => {
      const chip = button(`${sentence(choice || 'all')} `, () => {
        facet.chosen = choice === chosen ? '' : choice;
        this.#onChange();
      });
      chip.append(el('b', grouped(count)));
      chip.setAttribute('aria-pressed', String(choice === chosen));
      return chip;
    });
    patch(control, ...chips);
  }
}
