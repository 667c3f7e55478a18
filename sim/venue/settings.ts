/** What a test may set at creation, or change later with `venue.configure`. */
export const defaultSettings = {
  apiKey: 'test',
  secret: 'test',
  passphrase: 'test',
  canTrade: true,
  canWithdraw: false,
  ipRestricted: true,
  /** Which service the key belongs to; OKX answers 50101 to a request for the other. */
  environment: 'either' as 'either' | 'live' | 'demo',
  hedgeMode: false,
  /** OKX's `acctLv`: 1 spot only, 2 futures, 3 multi-currency, 4 portfolio. */
  accountLevel: 2,
  /** Binance's multi-assets mode, which forbids isolated margin. */
  multiAssetsMargin: false,
  /** Binance's agreement for gold and oil. */
  tradFiAgreed: true,
  /** False suspends every market. */
  marketOpen: true,
  /** How far the venue's clock runs ahead of `now`. */
  clockSkewMs: 0,
  takerFeePct: 0.05,
  makerFeePct: 0.02,
  /** A fraction of position value for each funding interval; longs pay a positive one. */
  fundingRate: 0.0001,
  /** How far the mark price stands above the last price. */
  markOffsetPct: 0,
  slippagePct: 0,
  /** How many fill rows a taker order is split into, each one tick worse than the last. */
  fillRows: 1,
  rejectStops: false,
  failTriggeredStops: false,
  /** Off by default, because a virtual clock that stands still would use up any allowance. */
  rateLimits: false,
  logRequests: true,
};

export type Settings = typeof defaultSettings;
