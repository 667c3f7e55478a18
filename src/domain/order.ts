import type { OrderSide } from './position.ts';
import type { ExitReason } from './trade.ts';

/** One of the bot's orders. It is stored before it is sent, and updated with what the venue says of it. */
export interface Order {
  id: number;
  clientId: string;
  role: 'entry' | 'exit' | 'stop';
  side: OrderSide;
  quantity: number;
  /** A stop's level, or the quote behind a market order. */
  price: number;
  createdAt: number;
  /** When the order was last sent, cancelled or seen to end. Only a stop is ever sent twice. */
  sentAt: number;
  /**
   * `unknown`: it may or may not have reached the venue. `working`: the venue has it. `ended`: it can fill no more,
   * though not all its fills are booked yet. `done` and `failed` are final.
   */
  status: 'unknown' | 'working' | 'ended' | 'done' | 'failed';
  /** The id that its fills carry. For a stop, that of the market order it fired. */
  venueId: string | null;
  /** How much the venue says has filled, and how much of that the bot has booked. */
  filled: number;
  booked: number;
  exitReason: ExitReason | null;
  tradeId: number | null;
  decisionTime: number | null;
}

export const isResting = (order: Order): boolean =>
  order.role === 'stop' && (order.status === 'working' || order.status === 'unknown');

/** The level of the tightest stop that the venue has confirmed, or undefined if there is none. */
export function restingLevel(orders: Order[]): number | undefined {
  const stops = orders.filter(({ role, status }) => role === 'stop' && status === 'working');
  return stops.sort((a, b) => (a.side === 'sell' ? b.price - a.price : a.price - b.price))[0]?.price;
}

export const isFinal = ({ status }: Order): boolean => status === 'done' || status === 'failed';
