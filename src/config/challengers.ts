// The `challengers` list: named analysts that differ from `analyst` in the keys that they set.
import * as z from 'zod';
import { type AnalystConfig, addressFault, analystKeys, analystName, withKind } from './analyst.ts';
import { flag, section, text } from './values.ts';

/** Each challenger is paid for at every candle, and is one more chance that luck passes for skill. */
export const MAX_CHALLENGERS = 5;

const LIST = `a list of up to ${MAX_CHALLENGERS} challengers, each beginning with "- name:"`;

const challengerSection = section({
  name: text().regex(/^[\p{L}\d][\p{L}\d._-]{0,31}$/u, { error: 'up to 32 letters, digits, dots and dashes' }),
  ...analystKeys,
  /** An empty text takes away the instructions that would be inherited. */
  instructions: z.preprocess((value) => (value === '' ? null : value), analystKeys.instructions.nullable()).optional(),
  playbook: flag().default(true),
});

/** A bare name is short for `{ name }`, as in `challengers: [rules]`. */
export const challengerList = z
  .array(
    z.preprocess((item) => (typeof item === 'string' ? { name: item } : item), challengerSection),
    { error: LIST },
  )
  .max(MAX_CHALLENGERS, { error: LIST });

type WrittenChallenger = z.output<typeof challengerSection>;

export interface ChallengerConfig extends AnalystConfig {
  name: string;
  /** False withholds the written rules and the lessons. */
  playbook: boolean;
  /** The key of its evidence. It follows from how the model is asked, so a new name keeps it and a new prompt does not. */
  key: string;
}

/** Fills in what each challenger inherits from `analyst`, and returns a sentence for each one that is refused. */
export function resolveChallengers(written: readonly WrittenChallenger[], analyst: AnalystConfig) {
  const challengers: ChallengerConfig[] = [];
  const faults: string[] = [];
  for (const [index, given] of written.entries()) {
    const challenger = inherit(given, analyst);
    const fault =
      nameFault(challenger, analyst, challengers) ??
      keysFault(given, challenger, analyst) ??
      rivalFault(challenger, analyst, challengers);
    if (fault) faults.push(`challengers item ${index + 1} (${given.name}) ${fault}.`);
    challengers.push(challenger);
  }
  return { challengers, faults };
}

const originOf = ({ base_url: url }: { base_url?: string }) => url && new URL(url).origin;

/** A key variable is inherited only together with its host, and a price only together with its model and host. */
function inherit(given: WrittenChallenger, analyst: AnalystConfig): ChallengerConfig {
  const base = withKind(analyst, given.kind ?? (given.name.toLowerCase() === 'rules' ? 'rules' : analyst.kind));
  const sameHost = !given.base_url || originOf(given) === originOf(base);
  const samePrice = sameHost && (given.model ?? base.model) === base.model;
  const challenger = {
    ...base,
    api_key_env: sameHost ? base.api_key_env : undefined,
    ...given,
    instructions: given.instructions === null ? undefined : (given.instructions ?? base.instructions),
    usd_per_million_tokens: { ...(samePrice && base.usd_per_million_tokens), ...given.usd_per_million_tokens },
  } as Omit<ChallengerConfig, 'key'>;

  const differences = [
    ...(challenger.effort === analyst.effort ? [] : [`effort ${challenger.effort}`]),
    ...(challenger.playbook ? [] : ['no playbook']),
  ];
  return { ...challenger, key: analystName(challenger, differences) };
}

function nameFault({ name, kind }: ChallengerConfig, analyst: AnalystConfig, earlier: readonly ChallengerConfig[]) {
  const isNamed = (other: string) => other.toLowerCase() === name.toLowerCase();
  if (earlier.some((other) => isNamed(other.name))) return 'has the name of an earlier one. Each needs its own';
  if (isNamed('rules')) return kind === 'rules' ? null : 'has a name that is reserved for the free baseline. Rename it';
  return isNamed('analyst') || isNamed(analystName(analyst))
    ? 'has a name that is reserved for the configured analyst. Rename it'
    : null;
}

function keysFault(given: WrittenChallenger, challenger: ChallengerConfig, analyst: AnalystConfig) {
  if (challenger.kind === 'rules') {
    const describesModel = given.model || given.base_url || given.instructions || given.effort || !given.playbook;
    return describesModel ? 'is of the kind rules, which asks no model. Set its kind to claude or openai' : null;
  }
  if (given.api_key_env && !given.base_url && challenger.base_url)
    return 'sets api_key_env, so it must also set base_url to the host that this key is for';
  const sameHost = originOf(challenger) === originOf(analyst);
  const fault = addressFault({ ...given, kind: challenger.kind, model: sameHost ? challenger.model : given.model });
  return fault && `needs its ${fault.key} to be ${fault.mustBe}`;
}

function rivalFault(challenger: ChallengerConfig, analyst: AnalystConfig, earlier: readonly ChallengerConfig[]) {
  const rivals = [{ ...analyst, name: 'analyst', key: analystName(analyst) }, ...earlier];
  const twin = rivals.find(({ key }) => key === challenger.key);
  // Listing `rules` stays valid when the owner makes it the analyst.
  if (twin && !(twin === rivals[0] && challenger.name.toLowerCase() === 'rules'))
    return `is the same as ${twin.name}. Give it another model, instructions or effort, or playbook: false`;

  const { api_key_env: variable } = challenger;
  const owner = rivals.find((rival) => rival.api_key_env === variable && originOf(rival) !== originOf(challenger));
  return variable && owner
    ? `would send ${variable} to another host than ${owner.name} does. Give each host a variable of its own`
    : null;
}

/** Rewords a message about the keys of `analyst` for a challenger, whose keys have the same names. */
export const aboutChallenger = (message: string): string => message.replace(/\banalyst\.(?=[a-z])/g, 'its ');
