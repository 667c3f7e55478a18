/** A `wrap` that passes the JSON of matching replies through `change`. Long ids do not survive it. */
export const rewriting = (pattern, change) => (fetch) => async (url, init) => {
  const response = await fetch(url, init);
  return pattern.test(url) ? Response.json(change(await response.json(), new URL(url))) : response;
};

export const buy = (id, quantity = 0.02) => ({ id, side: 'buy', quantity, reduceOnly: false });
export const stop = (id, quantity = 0.02) => ({ id, side: 'sell', quantity, price: 49_000 });
export const writes = (venue) => venue.requests().filter(({ method }) => method !== 'GET');

/** A fault hook that spoils only the first request that matches. */
export const once = (fault, matches = () => true) => {
  let spent = false;
  return (request) => {
    if (spent || !matches(request)) return undefined;
    spent = true;
    return fault;
  };
};
