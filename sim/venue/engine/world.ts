import { Chart } from '../market/chart.ts';
import { PricePath } from '../market/path.ts';
import type { RowSource } from '../market/rows.ts';
import { roundToStep } from '../numbers.ts';
import type { Settings } from '../settings.ts';
import type { AccountRecords, Coin, MarginMode, Order, Stop } from './records.ts';
import { fitListing, type IdKind, type Listing, type Rules } from './rules.ts';

export interface PartialFill {
  fraction: number;
  /** The rest of the order fills this much later. If this is unset, the venue drops the rest. */
  restAfterMs?: number | undefined;
}

/** The account and the market as a request sees them: now, or a moment ago when the read is stale. */
export interface View {
  readonly world: World;
  readonly records: AccountRecords;
  readonly timeMs: number;
  readonly price: number;
}

const VERSIONS_KEPT = 64;

/** The whole state of one simulated venue. The engine's functions act on it at `timeMs` and `price`. */
export class World implements View {
  readonly world = this;
  readonly rules: Rules;
  readonly settings: Settings;
  readonly path: PricePath;
  readonly chart: Chart;
  listings: readonly Listing[];
  /** Each of the next ticker replies has its price multiplied by one of these. */
  readonly priceErrors: number[] = [];
  readonly partialFills: PartialFill[] = [];
  /** Soonest first. */
  readonly agenda: { timeMs: number; run: () => void }[] = [];
  readonly pastFundingRates: { untilMs: number; rate: number }[] = [];
  records: AccountRecords;
  timeMs: number;
  price: number;
  fundedUntilMs: number;
  private serial = 0;
  private readonly versions: { untilMs: number; records: AccountRecords }[] = [];

  constructor(rules: Rules, settings: Settings, rows: RowSource, timeMs: number, wallet: number) {
    this.rules = rules;
    this.settings = settings;
    this.path = new PricePath(rows);
    this.chart = new Chart(this.path, timeMs);
    this.timeMs = timeMs;
    this.fundedUntilMs = timeMs;
    this.price = this.path.priceAt(timeMs);
    this.listings = Object.values(rules.listings).map((listing) => fitListing(listing, this.price));
    const records = { positions: [], closedPositions: [], orders: [], stops: [], fills: [], payments: [] };
    this.records = { wallet, ...records, leverage: {}, marginMode: {} };
  }

  listing(coin: Coin): Listing {
    return this.listings.find((listing) => listing.coin === coin) ?? this.rules.listings[coin];
  }

  leverage({ coin, marginMode }: { coin: Coin; marginMode: MarginMode }, records = this.records): number {
    return records.leverage[`${coin}-${marginMode}`] ?? this.rules.startLeverage;
  }

  get markRatio(): number {
    return 1 + this.settings.markOffsetPct / 100;
  }

  markOf(lastPrice: number): number {
    return this.markRatio === 1 ? lastPrice : roundToStep(lastPrice * this.markRatio, this.path.rows.tick);
  }

  /** Returns the price for one ticker reply, which a test may have made wrong with `spoilNextPrice`. */
  quote(price: number): number {
    const factor = this.priceErrors.shift();
    return factor === undefined ? price : roundToStep(price * factor, this.path.rows.tick);
  }

  fundingRateAt(timeMs: number): number {
    return this.pastFundingRates.find(({ untilMs }) => timeMs <= untilMs)?.rate ?? this.settings.fundingRate;
  }

  nextId(kind: IdKind): string {
    this.serial += 1;
    return this.rules.idPrefix[kind] + String(this.serial).padStart(9, '0');
  }

  schedule(timeMs: number, run: () => void): void {
    this.agenda.push({ timeMs, run });
    this.agenda.sort((a, b) => a.timeMs - b.timeMs);
  }

  commit(change: Partial<AccountRecords>): void {
    if (this.versions.at(-1)?.untilMs !== this.timeMs) {
      this.versions.push({ untilMs: this.timeMs, records: this.records });
      if (this.versions.length > VERSIONS_KEPT) this.versions.shift();
    }
    this.records = { ...this.records, ...change };
  }

  /** The order as it stands now. */
  current(order: Order): Order {
    return this.records.orders.findLast(({ id }) => id === order.id) ?? order;
  }

  updateOrder(order: Order, change: Partial<Order>): void {
    this.commit({ orders: this.updated(this.records.orders, order.id, change) });
  }

  updateStop(stop: Stop, change: Partial<Stop>): void {
    this.commit({ stops: this.updated(this.records.stops, stop.id, change) });
  }

  viewAt(timeMs: number): View {
    const records = this.versions.find(({ untilMs }) => timeMs < untilMs)?.records ?? this.records;
    return { world: this, records, timeMs, price: this.path.priceAt(timeMs) };
  }

  private updated<T extends { id: string }>(records: readonly T[], id: string, change: Partial<T>): T[] {
    return records.map((record) => (record.id === id ? { ...record, ...change, updatedMs: this.timeMs } : record));
  }
}
