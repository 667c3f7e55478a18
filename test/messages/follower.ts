const NUMBER = '(\\d+(?:\\.\\d+)?)';
const FEE_RATE = 0.0005;

/** Someone who trades by hand, and knows nothing but the text of the messages and the price. */
export class Follower {
  position = null;
  /** Each trade as it ended: its side, its size, and the price at which the message said to close it. */
  trades = [];

  read(text) {
    const [, action, ...rest] = text.split('\n');
    const number = (pattern) => Number(new RegExp(pattern.replace('#', NUMBER)).exec(text)?.[1] ?? Number.NaN);
    const [, verb, side] = /^(OPEN|ADD TO|CLOSE) (LONG|SHORT):/.exec(action) ?? [];
    const sign = action.includes(': buy') ? 1 : -1;
    const [quantity, price] = [number(': (?:buy|sell) #'), number('BTC at #')];

    if (verb === 'CLOSE') {
      const { size } = this.position;
      this.trades.push({ side: side.toLowerCase(), quantity, price, left: size + sign * quantity });
      this.position = null;
      return;
    }
    if (verb === 'OPEN') {
      if (this.position) throw new Error(`Told to open a second position: ${text}`);
      this.position = { size: 0, cash: 0 };
    }
    if (!verb && !/^(?:MOVE STOP|STOP STAYS)/.test(action)) return;

    const { position } = this;
    if (verb) {
      position.size += sign * quantity;
      position.cash -= (sign + FEE_RATE) * quantity * price;
    }
    position.stop = number('(?:, stop|STOP to|STAYS at) #');
    position.saidAtStop = number('locks in #') || -number('At risk: #') || 0;
    position.messages = (position.messages ?? 0) + 1;
    if (!rest.some((line) => line.includes('behind the best price'))) return;
    position.trailsFrom = number('Trailing starts at #') || null;
    position.givebackPct = number('#% behind');
    if (!verb && !text.includes('replace the earlier ones')) return;
    position.takeProfit = number('Take-profit at #') || null;
    position.closesAt = Date.parse(`${/closes at (.+) UTC/.exec(text)?.[1]}Z`) || null;
  }

  /** What the follower would end with, by its own sums, if its stop filled. */
  netAtStop() {
    const { size, cash, stop } = this.position;
    return cash + size * stop - Math.abs(size) * stop * FEE_RATE;
  }

  /** True if an order or alarm that the messages asked for would have closed the position by now. */
  wouldExit(time, price) {
    const { size, stop, takeProfit, closesAt } = this.position;
    const beyond = (level) => Math.sign(size) * (price - level);
    return (
      beyond(stop) <= 0 || (takeProfit !== null && beyond(takeProfit) >= 0) || (closesAt !== null && time >= closesAt)
    );
  }
}
