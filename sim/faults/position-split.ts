import type { Fill, Venue } from '../venue/index.ts';
import { round8 } from '../venue/numbers.ts';

/** The bot's client ids end with the first two letters of their role, and a count. */
export const isEntry = (clientId: string): boolean => /en\d+$/.test(clientId);

export const signed = ({ side, quantity }: Pick<Fill, 'side' | 'quantity'>): number =>
  side === 'buy' ? quantity : -quantity;

/**
 * The venue's one net position, split between the bot and the account's owner from the venue's records alone. The
 * owner's trades count against their own size first; where the two sizes oppose, the bot's is closed at that price.
 */
export class PositionSplit {
  /** The bot's and the owner's sizes, negative when short. */
  bot = 0;
  owner = 0;
  /** Whether the owner has ever held size of their own. */
  shared = false;
  /** What the bot's part has taken in and paid out, fees and funding included. */
  cash = 0;

  profitAt(price: number): number {
    return this.cash + this.bot * price;
  }

  take(fill: Fill): void {
    const byBot = fill.origin === 'api';
    this.owner = round8(this.owner + signed(fill));
    if (byBot && isEntry(fill.clientId)) this.#toBot(signed(fill), fill, fill.fee);
    else if (byBot && this.bot * signed(fill) < 0) this.#closeBot(fill.quantity, fill, fill.fee);
    if (this.bot * this.owner < 0) this.#closeBot(Math.abs(this.owner), fill, byBot ? 0 : fill.fee);
    this.shared ||= this.owner !== 0;
  }

  /** Funding is split by size. */
  receive(amount: number): void {
    if (this.bot !== 0) this.cash += (amount * this.bot) / (this.bot + this.owner);
  }

  #closeBot(most: number, fill: Fill, fee: number): void {
    this.#toBot(-Math.sign(this.bot) * Math.min(most, Math.abs(this.bot)), fill, fee);
  }

  #toBot(size: number, { price, quantity }: Fill, fee: number): void {
    this.bot = round8(this.bot + size);
    this.owner = round8(this.owner - size);
    this.cash -= size * price + (fee * Math.abs(size)) / quantity;
  }
}

/** Replays the venue's fills and funding. `before` is called with each fill and the split as it stood just before. */
export function splitOn(venue: Venue, before?: (fill: Fill, split: PositionSplit) => void): PositionSplit {
  const fills = venue.fills('BTC').filter(({ marginMode }) => marginMode === 'isolated');
  const payments = venue.payments().filter(({ position }) => position?.marginMode === 'isolated');
  const records = [...fills, ...payments.map((payment) => ({ ...payment, billId: payment.id }))];
  const split = new PositionSplit();
  for (const record of records.sort((a, b) => (a.billId < b.billId ? -1 : 1))) {
    if ('amount' in record) {
      split.receive(record.amount);
      continue;
    }
    before?.(record, split);
    split.take(record);
  }
  return split;
}
