import { parseMessage } from '../../adapters/models/anthropic-reply.ts';
import { parseCompletion } from '../../adapters/models/openai-reply.ts';
import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { BLOCKERS } from '../../domain/decision.ts';
import type { Order } from '../../domain/order.ts';
import { CallStore, type StoredCall } from '../../journal/calls.ts';
import type { StoredDecision } from '../../journal/decisions.ts';
import type { Journal } from '../../journal/journal.ts';
import { InputError } from '../../lib/errors.ts';
import { formatNumber } from '../../lib/format.ts';
import { oneLine } from '../../lib/text.ts';
import { iso, minuteText } from '../../lib/time.ts';
import { decisionView } from '../../report/views/decisions.ts';
import { facts, show } from '../support/output.ts';

/** Prints one decision in full: its inputs, the model call, the signal and the orders that followed. */
export default async function showDecision(options: JournalOptions, id: number): Promise<void> {
  const { journal } = await openJournal(options);
  const decision = journal.decisions.byId(id);
  if (!decision) {
    const newest = journal.decisions.count();
    throw new InputError(`There is no decision ${id}: ${newest ? `the newest is ${newest}` : 'none is made yet'}.`);
  }
  const call = decision.callId === null ? null : journal.store(CallStore).get(decision.callId);
  const orders = ordersOf(journal, decision.time);
  const input = forJson(decision.input);

  const value = { ...decisionView(decision), input, call: forJson(call), orders: forJson(orders) };
  show(options, value, () => [
    `Decision ${id}, at ${minuteText(decision.time)} UTC, by ${oneLine(decision.analyst)}, under playbook version ${decision.playbookVersion}`,
    ...(call ? callLines(call) : inputLines(input)),
    ...(decision.answered ? ['', 'The signal', ...facts(signalFacts(decision))] : []),
    '',
    'What code did',
    ...[outcomeText(decision), ...orders.map(orderText)].map(oneLine),
  ]);
}

/** A decision acts on the trade that was open when it was made, or opens the next. */
function ordersOf(journal: Journal, decisionTime: number): Order[] {
  const tradeId = journal.trades.openedBefore(decisionTime)?.id ?? 0;
  return [tradeId, tradeId + 1]
    .flatMap((id) => journal.orders.ofTrade(id))
    .filter((order) => order.decisionTime === decisionTime);
}

/** Converts a stored value to snake_case keys and ISO times, as in every other JSON output. */
function forJson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(forJson);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      /^time$|(Time|At)$/.test(key) ? iso(field) : forJson(field),
    ]),
  );
}

/** Quotes outside text safely on a terminal: control characters are escaped, and each line gets a margin. */
function verbatim(title: string, text: string): string[] {
  const spelt = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const lines = text.split('\n').map((line) => `│ ${line.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, spelt)}`);
  return ['', title, ...lines];
}

function inputLines(input: unknown): string[] {
  if (!input) return ['', 'There was no sound market data to show.'];
  return verbatim('The inputs', JSON.stringify(input, null, 2));
}

function callLines(call: StoredCall): string[] {
  const reply = call.reply === null ? null : (parseMessage(call.reply) ?? parseCompletion(call.reply));
  const said = reply ? reply.texts.join('\n') : call.reply;
  const { tokens } = call;
  const promptTokens = tokens && tokens.input + tokens.cacheWrite + tokens.cacheRead;
  return [
    ...verbatim('The instructions', call.system),
    ...verbatim('What the model saw', call.user),
    ...(said ? verbatim('What it said', said) : ['', 'It said nothing.']),
    ...facts([
      ['stop reason', oneLine(reply?.stopReason ?? 'none')],
      ['tokens', tokens ? `${promptTokens} in, ${tokens.output} out` : 'not reported'],
      ['cost', costText(call)],
    ]),
  ];
}

function costText({ costUsd, estimated, reused }: StoredCall): string {
  return `${estimated ? 'at most ' : ''}${costUsd.toFixed(4)} USD${reused ? ', which an earlier replay paid' : ''}`;
}

const signalFacts = ({ signal }: StoredDecision): [string, string][] =>
  Object.entries(signal).map(([field, value]) => [field, String(value)]);

function outcomeText({ executed, answered, block, signal }: StoredDecision): string {
  if (executed) return `Executed ${signal.action}.`;
  if (!block) return signal.action === 'hold' ? 'Nothing: the signal was a hold.' : 'The order is not settled yet.';
  const why = `${BLOCKERS[block.rule]}${block.detail ? ` (${block.detail})` : ''}`;
  return `${answered ? `Blocked ${signal.action}` : 'Held'} under the rule ${block.rule}: ${why}.`;
}

function orderText({ tradeId, side, quantity, price, filled }: Order): string {
  return `Trade ${tradeId}: sent an order to ${side} ${formatNumber(quantity)} at a quote of ${formatNumber(price)}; ${formatNumber(filled)} filled.`;
}
