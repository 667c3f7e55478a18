/** A source of pseudo-random numbers that repeats for the same seed. */
export interface Random {
  /** Uniform in [0, 1). */
  next(): number;
  normal(): number;
}

/** Creates a small seeded generator, which passes a Weyl sequence through an integer hash. */
export function seededRandom(seed: number): Random {
  let state = mix(seed | 0);
  const next = () => {
    state = (state + 0x9e3779b9) | 0;
    return (mix(state) >>> 0) / 2 ** 32;
  };
  return { next, normal: () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next()) };
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
  return twice ^ (twice >>> 15);
}
