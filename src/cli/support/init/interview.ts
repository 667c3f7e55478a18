// The questions that `init` asks on a terminal.
import type { Env } from '../../../config/env.ts';
import type { Config } from '../../../config/schema.ts';
import { InputError } from '../../../lib/errors.ts';
import { PRESETS } from '../arguments.ts';
import { type Choices, draftConfig } from './preset.ts';
import type { Prompter } from './prompter.ts';
import { MODEL_KEYS, validateSecrets } from './secrets.ts';

const QUESTIONS = {
  exchange: 'Exchange: okx or binance [okx]',
  analyst: 'Analyst: claude, openai, or the free rules [claude]',
  language: 'Language: en or zh [en]',
  equity: 'Equity that you would trade with, in USDT [10000]',
};

/** Asks for each choice that no flag has given, and validates each answer. */
export async function askChoices(prompter: Prompter, flags: Choices): Promise<Choices> {
  let choices = flags;
  const accept = (more: Choices) => {
    draftConfig({ ...choices, ...more });
    choices = { ...choices, ...more };
  };
  if (!flags.preset && !flags.symbol) {
    const question = 'Trade btc, gold, oil, or a symbol such as ETH/USDT:USDT [btc]';
    await prompter.ask(question, (answer = 'btc') => accept(instrumentFrom(answer)));
  }
  for (const [choice, question] of Object.entries(QUESTIONS)) {
    if (!(choice in flags)) await prompter.ask(question, (answer) => accept({ [choice]: answer }));
  }
  return choices;
}

function instrumentFrom(answer: string): Choices {
  const preset = PRESETS.find((name) => name === answer.toLowerCase());
  if (preset) return { preset };
  if (/^\d+$/.test(answer)) throw new InputError(`Type one of the words: ${PRESETS.join(', ')}.`);
  return { symbol: answer };
}

/** Asks for the API key and notification secrets that the environment lacks. Each question may be skipped. */
export async function askSecrets(prompter: Prompter, config: Config, given: Env): Promise<Env> {
  let env = given;
  async function ask(name: string, question: string, hidden = true): Promise<void> {
    if (env[name]) return;
    const accept = (answer: string | undefined) => {
      validateSecrets(config, { ...env, [name]: answer });
      return answer;
    };
    env = { ...env, [name]: await prompter.ask(question, accept, { hidden }) };
  }

  const key = MODEL_KEYS[config.analyst.kind];
  if (key) await ask(key.variable, `${key.maker} API key, or Enter to add it later`);
  if (!env.WEBHOOK_URL) await ask('TELEGRAM_BOT_TOKEN', 'Telegram bot token from @BotFather, or Enter to skip');
  if (env.TELEGRAM_BOT_TOKEN) await ask('TELEGRAM_CHAT_ID', 'Telegram chat id, or Enter and doctor finds it', false);
  else await ask('WEBHOOK_URL', 'Webhook URL, such as a Discord or ntfy one, or Enter to skip');
  return env;
}
