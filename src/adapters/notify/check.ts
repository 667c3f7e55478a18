// The `doctor` checks of Telegram, the webhook and the heartbeat.
import type { Settings } from '../../config/load.ts';
import { setupOf } from '../../config/setup.ts';
import type { CheckResult } from '../../lib/check.ts';
import { InputError, messageOf } from '../../lib/errors.ts';
import { redactor } from '../../lib/secrets.ts';
import { oneLine, truncate } from '../../lib/text.ts';
import { headingOf } from '../../messages/describe.ts';
import { wordsFor } from '../../messages/words.ts';
import { type Message, SendError } from './channels/channel.ts';
import type { Fetch } from './channels/http.ts';
import { type TelegramBot, telegramChannel } from './channels/telegram.ts';
import { webhookChannel } from './channels/webhook.ts';
import { ping } from './heartbeat.ts';
import { isPrivateChat, telegramSettings, urlFrom, webhookSettings } from './settings.ts';

type ProbeParts = Settings & { fetch: Fetch; message: Message };
type Outcome = CheckResult & { warning?: boolean };
type ProbeReport = Pick<Outcome, 'detail' | 'warning'>;

/** Tests one service. `run` returns null if it is not set up, and `fix` says what to do when the service refuses. */
interface Probe {
  run(parts: ProbeParts): Promise<ProbeReport | null>;
  fix(error: SendError): string;
}

const MAX_DETAIL_CHARS = 600;
const UNREACHABLE = 'It is down, busy or out of reach. Try again; if this network blocks it, set `proxy`.';

const PROBES: Record<string, Probe> = {
  telegram: {
    async run({ config, env, fetch, message }) {
      const settings = telegramSettings(config, env, fetch);
      if (!settings) return null;
      if (settings.chatId === undefined) throw new InputError(await adviseOnChatId(settings.bot));
      await telegramChannel(settings.bot, settings.chatId).send(message);
      const sent = `A test message went to chat ${settings.chatId}.`;
      const { commands, user_ids: userIds } = config.notify.telegram;
      if (!commands || isPrivateChat(settings.chatId)) return { detail: sent };
      const steering = await whoMaySteer(settings.bot, settings.chatId, userIds);
      return { ...steering, detail: `${sent} ${steering.detail}` };
    },
    fix: ({ details: { status } }) =>
      status === 401 || status === 404
        ? 'Copy TELEGRAM_BOT_TOKEN again from @BotFather.'
        : 'Open the bot in Telegram and press Start, then check TELEGRAM_CHAT_ID. Without one, this check lists the ids.',
  },
  webhook: {
    async run({ config, env, fetch, message }) {
      const settings = webhookSettings(config, env);
      if (!settings) return null;
      await webhookChannel(settings, Date, fetch).send(message);
      return { detail: `A test message went out in the ${settings.format} format.` };
    },
    fix: () =>
      'Copy WEBHOOK_URL again, and check notify.webhook.format. If the service checks signatures, set WEBHOOK_SECRET; ' +
      'if it checks for a keyword, make that "looptrader".',
  },
  heartbeat: {
    async run({ env, fetch }) {
      const url = urlFrom(env, 'HEARTBEAT_URL');
      return url && ping(url, fetch).then(() => ({ detail: 'The monitor took a ping.' }));
    },
    fix: () => 'Copy HEARTBEAT_URL again from the monitor.',
  },
};

/** Sends a test message through each channel that is set up. */
export async function checkNotifiers({
  config,
  env,
  fetch = globalThis.fetch,
}: Settings & { fetch?: Fetch }): Promise<Outcome[]> {
  const setup = setupOf(config);
  const message = { heading: headingOf(setup), body: wordsFor(setup).test, event: 'test', happenedAt: Date.now() };
  const results = await Promise.all(
    Object.entries(PROBES).map(([name, probe]) => outcomeOf(name, probe, { config, env, fetch, message })),
  );
  const checks = results.flat();
  if (!env.TELEGRAM_BOT_TOKEN && !env.WEBHOOK_URL) checks.unshift(noChannel({ config, env }));

  const redact = redactor(env, config);
  return checks.map((check) => ({ ...check, detail: truncate(redact(oneLine(check.detail)), MAX_DETAIL_CHARS) }));
}

async function outcomeOf(name: string, probe: Probe, parts: ProbeParts): Promise<Outcome[]> {
  try {
    const report = await probe.run(parts);
    return report ? [{ name, ok: true, ...report }] : [];
  } catch (error) {
    if (!(error instanceof SendError)) return [{ name, ok: false, detail: messageOf(error) }];
    const fix = error.kind === 'retry' ? UNREACHABLE : probe.fix(error);
    return [{ name, ok: false, detail: `${fix} Cause: ${error.message}` }];
  }
}

function noChannel({ config, env }: Settings): CheckResult {
  if (config.notify.telegram.chat_id ?? env.TELEGRAM_CHAT_ID) {
    return { name: 'telegram', ok: false, detail: 'There is a chat id but no token. Set TELEGRAM_BOT_TOKEN in .env.' };
  }
  const detail = 'None is set up, so signals reach only the log. Set TELEGRAM_BOT_TOKEN or WEBHOOK_URL in .env.';
  return { name: 'notifications', ok: true, detail };
}

/** Says who may steer in a group. It lists the administrators, as reading the group's messages would interrupt a running daemon. */
async function whoMaySteer(bot: TelegramBot, chatId: string, userIds: number[]): Promise<ProbeReport> {
  if (await bot.isChannel(chatId)) return { detail: 'It is a channel, so it takes no commands.' };
  if (chatId.startsWith('@'))
    return { warning: true, detail: "Commands need the group's number in place of its name." };
  if (userIds.length > 0) return { detail: `Every member may read, and these users may steer: ${userIds.join(', ')}.` };
  const labels = (await bot.administrators(chatId)).map(({ id, first_name }) => `${id} (${first_name})`);
  return {
    warning: true,
    detail:
      'It is a group, so nobody may steer until notify.telegram.user_ids lists their user id. ' +
      `A refused command's reply shows the sender's id. The administrators are: ${labels.join(', ') || 'hidden'}.`,
  };
}

/** Lists the chats that have written to the bot, without confirming their updates. */
async function adviseOnChatId(bot: TelegramBot): Promise<string> {
  const { updates } = await bot.updates(undefined, 0);
  const chats = updates.flatMap(({ message }) => message?.chat ?? []);
  const labels = new Set(chats.map(({ id, title, first_name }) => `${id} (${title ?? first_name ?? 'no name'})`));
  return labels.size === 0
    ? 'There is no chat id yet. Send the bot any message in Telegram, and run this again to see your id.'
    : `Set TELEGRAM_CHAT_ID in .env to your chat's id. These chats have written to the bot: ${[...labels].join(', ')}.`;
}
