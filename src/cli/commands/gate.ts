// The `gate` command, which runs the crossover gate on a file of prices.
import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readPrices } from '../../adapters/files/prices.ts';
import { rulesWindows } from '../../adapters/rules/windows.ts';
import type { CrossoverSettings } from '../../backtest/crossover/backtest.ts';
import {
  countPassingPairs,
  runCrossoverGate,
  splitPrices,
  type WindowsProposer,
} from '../../backtest/crossover/gate.ts';
import { closingLines, jsonOf, markdownOf, openingLines, turnLine } from '../../backtest/crossover/transcript.ts';
import { areValid, MAX_WINDOW, type Windows } from '../../backtest/crossover/windows.ts';
import type { AnalystKind } from '../../config/analyst.ts';
import { isFree } from '../../domain/model-catalog.ts';
import { InputError, messageOf } from '../../lib/errors.ts';
import { count } from '../../lib/format.ts';
import { packagePath } from '../../lib/paths.ts';
import { type CommonOptions, print, remark, show } from '../support/output.ts';
import { progressBar } from '../support/progress.ts';

interface GateOptions extends CommonOptions, CrossoverSettings, Partial<Windows> {
  prices?: string;
  timezone?: string;
  analyst: AnalystKind;
  holdout?: number;
  tries: number;
  budget?: number;
  yes?: boolean;
  output: string;
}

export default async function gate(options: GateOptions): Promise<number> {
  const pair = givenPair(options);
  // Only a model needs the configuration, but a file that the user named is always checked.
  if (options.config !== undefined) await settingsOf(options);
  const path = options.prices ?? packagePath('gate/prices.csv');
  const source = options.prices ?? 'the shipped synthetic series';
  const longest = pair ? (areValid(pair) ? pair.long : 0) : MAX_WINDOW;
  const notes: string[] = [];
  const sample = splitPrices(source, readPrices(path, { timezone: options.timezone, notes }), longest, options.holdout);
  if (options.prices) for (const note of notes) remark(note);
  assertWritable(options.output, path);

  const proposer = pair
    ? fixedProposer(pair)
    : options.analyst !== 'rules'
      ? await modelWindowsProposer(options, sample.inSample)
      : rulesWindows;
  if (!proposer) return 1;
  const header = { analyst: pair ? null : proposer.name, source, sample, settings: options };
  const say = options.json ? () => {} : print;
  say(...openingLines(header), '');
  const result = await runCrossoverGate(sample, options, {
    propose: proposer.propose,
    maxTries: pair ? 1 : options.tries,
    onTurn: (turn, number) => say(turnLine(turn, number)),
  });

  const progress = progressBar('Judging every pair');
  const run = { ...header, result, passCount: countPassingPairs(sample, options, progress.update) };
  progress.done();
  writeFileSync(options.output, markdownOf(run));
  show(options, jsonOf(run), () => ['', ...closingLines(run), `Saved as ${options.output}.`]);
  return result.winner ? 0 : 1;
}

function givenPair({ short, long }: GateOptions): Windows | null {
  if (short !== undefined && long !== undefined) return { short, long };
  if (short !== undefined || long !== undefined) throw new InputError('Give both --short and --long, or neither.');
  return null;
}

const fixedProposer = (pair: Windows): WindowsProposer => ({
  name: 'given',
  propose: () => ({ ok: true, value: pair, costUsd: 0, callId: null }),
});

/** Checks that the transcript can be saved, before any model call is paid for. */
function assertWritable(output: string, pricesPath: string): void {
  try {
    const existing = statSync(output, { throwIfNoEntry: false });
    const prices = statSync(pricesPath);
    if (existing?.isDirectory()) throw new Error('it is a folder');
    if (existing?.ino === prices.ino && existing.dev === prices.dev) throw new Error('it is the file of prices');
    accessSync(existing ? output : dirname(output), constants.W_OK);
  } catch (error) {
    throw new InputError(`The transcript cannot be saved as ${output}: ${messageOf(error)}. Choose another --output.`);
  }
}

async function settingsOf({ config, analyst }: GateOptions) {
  const { loadSettings } = await import('../../config/load.ts');
  return loadSettings(config, analyst);
}

/** Loads the SDK and SQLite, which the other proposers do not need. Returns null if the user declines to pay. */
async function modelWindowsProposer(options: GateOptions, priceCount: number): Promise<WindowsProposer | null> {
  const { useProxy } = await import('../../adapters/proxy.ts');
  const { createModel } = await import('../../adapters/models/index.ts');
  const { modelWindows } = await import('../../backtest/crossover/prompt.ts');
  const { Journal } = await import('../../journal/journal.ts');
  const { Alerts } = await import('../../domain/events.ts');
  const { agreeToSpend } = await import('../support/confirm.ts');

  const { config, env } = await settingsOf(options);
  const { analyst } = config;
  analyst.max_daily_cost_usd = options.budget ?? analyst.max_daily_cost_usd;
  useProxy(config, env);
  // A journal in memory keeps these calls out of the daemon's records and its daily budget.
  const model = createModel({ config, env, journal: new Journal(), clock: Date, alerts: new Alerts(() => {}) });
  const quote = `This puts up to ${count(options.tries, 'question')} to ${model.name}, for at most ${analyst.max_daily_cost_usd} USD.`;
  return isFree(analyst) || (await agreeToSpend(quote, options)) ? modelWindows(model, options, priceCount) : null;
}
