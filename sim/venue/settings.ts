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
  /** Refuses a new stop from the API while another rests on the symbol. Amending one still works. */
  rejectSecondStop: false,
  /** Answers "no such order" to the cancellation of a stop, and leaves the stop resting. */
  denyCancels: false,
  /** On Binance, a market close is refused for the size that resting reduce-only limit orders already claim. */
  limitsBlockCloses: false,
  /** The venue's error code for every API order that is not reduce-only, such as -4411, 51155 or 54092. 0 is off. */
  entryRefusalCode: 0,
  /** How long ago the last trade was, which is the time that Binance's ticker carries. */
  quietMs: 0,
  /** For this long after its end, OKX serves a candle unconfirmed and without its trades. */
  candleLagMs: 0,
  /** Leaves the fee blank in the list of fills, although it is charged. */
  blankFees: false,
  failTriggeredStops: false,
  /** Off by default, because a virtual clock that stands still would use up any allowance. */
  rateLimits: false,
  logRequests: true,
};

export type Settings = typeof defaultSettings;
