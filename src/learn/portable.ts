// Exports and imports a playbook as JSON. Rule scores are left out, so a rule is scored afresh where it is imported.
import * as z from 'zod';
import { choice } from '../config/values.ts';
import { whenText } from '../domain/condition.ts';
import { changedParams, clampParams, eachParam, PARAMETERS, paramsInUse } from '../domain/parameters.ts';
import type { WrittenRule } from '../domain/rule.ts';
import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import { InputError, messageOf } from '../lib/errors.ts';
import { oneLine, truncate } from '../lib/text.ts';
import { reasonsFor } from './reasons/index.ts';
import { MAX_RULE_CHARS, MAX_RULES, repeats, writeRule } from './rules/revise.ts';
import { replaceWith, type SteerResult } from './steer.ts';
import { inForce } from './versions.ts';

const MAX_FAULTS = 5;

// As in the configuration, each error text says what is allowed.
const error = (allowed: string) => ({ error: allowed });
const number = z.number(error('a number'));
const ruleText = error(`text of 1 to ${MAX_RULE_CHARS} characters`);
const ruleList = error(`a list of at most ${MAX_RULES} rules`);
const group = (holding: string) => error(`a group of ${holding}`);

const fileSchema = z.object(
  {
    symbol: z.string(error('text')).optional(),
    params: z.strictObject(
      eachParam((name) => (PARAMETERS[name].offAtZero ? number.default(0) : number)),
      group('the parameters'),
    ),
    rules: z
      .array(
        z.strictObject(
          {
            kind: choice('do', 'avoid'),
            text: z.string(ruleText).overwrite(oneLine).min(1, ruleText).max(MAX_RULE_CHARS, ruleText),
            side: choice('long', 'short').nullable().default(null),
            when: z.string(error('text or null')).nullable().default(null),
          },
          group('kind and text'),
        ),
        ruleList,
      )
      .max(MAX_RULES, ruleList),
  },
  group('params and rules, as `playbook export` writes them'),
);

export function exportPlaybook(journal: Journal, setup: Setup) {
  const { params, rules } = inForce(journal, setup);
  return {
    symbol: setup.symbol,
    params: paramsInUse(params),
    rules: rules.map(({ kind, text, condition }) => ({
      kind,
      text,
      side: condition?.side ?? null,
      when: condition && whenText(condition),
    })),
  };
}

export interface Imported extends Omit<z.infer<typeof fileSchema>, 'rules'> {
  rules: WrittenRule[];
}

/** Unlike a model's proposal, a file is refused whole for any fault: the person who wrote it can fix it. */
export function parsePlaybook(text: string, path: string, now: number): Imported {
  const parsed = fileSchema.safeParse(jsonIn(text, path));
  if (!parsed.success) {
    const faults = parsed.error.issues.slice(0, MAX_FAULTS).map((issue) => `${path}: ${faultText(issue)}.`);
    throw new InputError(faults.join('\n'));
  }

  const rules = parsed.data.rules.map((draft, index) => {
    const { rule, fault } = writeRule({ ...draft, id: null, reviews: [] }, now);
    if (fault) throw new InputError(`${path}: rules.${index}.when cannot be checked, since ${fault}.`);
    return rule;
  });
  const distinct = rules.filter((rule, index) => !rules.slice(0, index).some((earlier) => repeats(rule, earlier)));
  return { ...parsed.data, rules: distinct };
}

function faultText(issue: z.core.$ZodIssue): string {
  const key = issue.path.join('.') || 'the file';
  if (issue.code !== 'unrecognized_keys') return `${key} must be ${issue.message}`;
  return `${key} has the unknown key ${truncate(oneLine(issue.keys.join()), 40)}`;
}

function jsonIn(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new InputError(`${path} is not JSON: ${oneLine(messageOf(cause))}.`);
  }
}

export function importPlaybook(journal: Journal, setup: Setup, now: number, file: Imported): SteerResult {
  return journal.transaction(() => {
    const params = clampParams(file.params, setup.playbook.params);
    const notes = changedParams(file.params, params).map((name) =>
      file.params[name] === 0 && PARAMETERS[name].offAtZero
        ? ` The file has no ${name}, so it starts at ${params[name]}.`
        : ` ${name} ${file.params[name]} was clamped to ${params[name]}.`,
    );
    if (file.symbol && file.symbol !== setup.symbol)
      notes.push(` It was learned on another symbol than ${setup.symbol}.`);

    // A rule that is in force already, word for word, keeps its id and its score.
    const known = inForce(journal, setup).rules;
    const rules = file.rules.map(
      (rule) => known.find((old) => repeats(rule, old) && repeats(old, rule) && old.text === rule.text) ?? rule,
    );
    const reason = reasonsFor(setup).personImported + notes.join('');
    const next = { createdAt: now, source: 'import', params, rules, reason, restores: null } as const;
    const result = replaceWith(journal, setup, next, 'Imported.');
    return { ...result, message: result.message + notes.join('') };
  });
}
