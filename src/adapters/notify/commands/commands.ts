import type { Clock } from '../../../domain/ports.ts';
import type { Setup } from '../../../domain/setup.ts';
import type { ExitCommand } from '../../../domain/trade.ts';
import type { Journal } from '../../../journal/journal.ts';
import { currentPlaybook, playbookHistory } from '../../../learn/history.ts';
import { promote } from '../../../learn/roster.ts';
import { approve, rollback } from '../../../learn/steer.ts';
import { isPinned } from '../../../learn/versions.ts';
import { InputError, messageOf } from '../../../lib/errors.ts';
import { clamp } from '../../../lib/numbers.ts';
import type { Redact } from '../../../lib/secrets.ts';
import { oneLine } from '../../../lib/text.ts';
import { MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';
import { type Command, type Control, command as control, pauseLengthMs } from '../../../loop/control.ts';
import type { ChatWords } from '../../../messages/chat/english.ts';
import {
  analystLines,
  chatWordsFor,
  playbookLines,
  positionLines,
  profitLines,
  statusLines,
  tradeLines,
  whyLines,
} from '../../../messages/chat/lines.ts';
import { headingOf } from '../../../messages/describe.ts';
import { analystsOf } from '../../../report/views/analysts.ts';
import { profitOf } from '../../../report/views/profit.ts';
import { type Status, statusOf } from '../../../report/views/status.ts';
import { tradesOf } from '../../../report/views/trades.ts';
import { whyOf } from '../../../report/views/why.ts';
import type { Logger } from '../../log/logger.ts';

export interface ChatCommand {
  name: string;
  argument: string;
  /** Missing for an anonymous administrator or a channel. */
  userId: number | undefined;
}

export interface ChatReply {
  text: string;
  /** True if it holds no outside text. */
  trusted: boolean;
}

/** Hands a command straight to the guard, for when the journal cannot store it. */
export type ObeyUnstored = (name: 'pause' | ExitCommand) => void;

interface CommandParts {
  setup: Setup;
  journal: Journal;
  clock: Clock;
  log: Logger;
  redact: Redact;
  guardEveryMs: number;
  obeyUnstored?: ObeyUnstored | undefined;
  /** The users who may do more than read. In a private chat, that is whoever writes. */
  steerers: readonly number[] | 'anyone';
}

const CONFIRM_WITHIN_MS = MINUTE_MS;
const DEFAULT_TRADES = 5;
const MAX_TRADES = 20;
/** Any member of a group may send these. */
const READ_ONLY = ['status', 'why', 'profit', 'analysts', 'trades', 'playbook', 'help', 'start'];
const WITH_NUMBER = ['trades', 'approve', 'rollback'];
/** The replies to these commands can quote the model. */
const QUOTING = [...WITH_NUMBER, 'playbook', 'why'];

/** Carries out a chat's commands, through the same functions as the command line. */
export class Commands {
  readonly #words: ChatWords;
  /** The /close or /flatten that waits for its /confirm. It is kept only in memory, so that a restart cancels it. */
  #exit: { name: ExitCommand; userId: number | undefined; expiresAt: number } | null = null;
  readonly #parts: CommandParts;

  constructor(parts: CommandParts) {
    this.#parts = parts;
    this.#words = chatWordsFor(parts.setup);
  }

  answer(command: ChatCommand): ChatReply {
    const { log } = this.#parts;
    const fields = { event: 'command', command: command.name, user_id: command.userId };
    const { name, userId } = command;
    const sender = userId === undefined ? 'An anonymous Telegram user' : `Telegram user ${userId}`;
    if (!this.#isAllowed(command)) {
      log.warn(fields, `${sender} sent /${name}, and was refused: only notify.telegram.user_ids may steer in a group.`);
      return this.#answerOf([userId === undefined ? this.#words.anonymous : this.#words.mayNotSteer(userId)], false);
    }
    log.info(fields, `${sender} sent /${name}.`);
    try {
      return this.#answerOf(this.#carryOut(command), !QUOTING.includes(command.name));
    } catch (error) {
      if (!(error instanceof InputError)) log.error(fields, `/${command.name} failed: ${messageOf(error)}`);
      return this.#answerOf([this.#words.failed(messageOf(error))], false);
    }
  }

  /** Replies to commands that came too late to act on. */
  decline(commands: ChatCommand[]): ChatReply {
    const names = [...new Set(commands.map(({ name }) => `/${name}`))].join(', ');
    this.#parts.log.info({ event: 'command' }, `Telegram commands came too late, and were not acted on: ${names}.`);
    return this.#answerOf([this.#words.tooLate(names)], false);
  }

  #isAllowed({ name, userId }: ChatCommand): boolean {
    const { steerers } = this.#parts;
    return steerers === 'anyone' || READ_ONLY.includes(name) || steerers.some((id) => id === userId);
  }

  #carryOut({ name, argument, userId }: ChatCommand): string[] {
    const { clock, journal, setup } = this.#parts;
    const words = this.#words;
    if (WITH_NUMBER.includes(name) && !/^\d{0,9}$/.test(argument)) return [words.notANumber(name)];
    const number = argument === '' ? undefined : Number(argument);

    switch (name) {
      case 'status':
        return statusLines(this.#status(), setup);
      case 'why':
        return whyLines(whyOf(journal), setup);
      case 'profit':
        return profitLines(profitOf(journal, setup, clock.now()), setup);
      case 'trades':
        return tradeLines(tradesOf(journal, clamp(number ?? DEFAULT_TRADES, 1, MAX_TRADES)), setup);
      case 'playbook': {
        const waiting = playbookHistory(journal, setup).find(({ outcome }) => outcome === 'awaiting_approval');
        return playbookLines(currentPlaybook(journal, setup), isPinned(journal), waiting, setup);
      }
      case 'analysts':
        return analystLines(analystsOf(journal, setup), setup);
      case 'promote':
        return [words.promoted(promote(journal, setup, argument))];
      case 'pause':
        return this.#pause(argument);
      case 'resume':
        this.#control(name);
        return [words.resumed];
      case 'close':
      case 'flatten':
        return this.#askToExit(name, userId);
      case 'confirm':
        return [this.#confirmExit(userId)];
      case 'approve':
      case 'rollback': {
        const steered = { approve, rollback }[name](journal, setup, clock.now(), number);
        return [words.steered(steered), ...steered.changes];
      }
      default:
        return name === 'help' || name === 'start' ? words.help : [words.unknown, ...words.help];
    }
  }

  #status(): Status {
    const { journal, setup, clock, guardEveryMs } = this.#parts;
    return statusOf(journal, setup, clock.now(), guardEveryMs);
  }

  /** A length that cannot be read still pauses, because the sender may be in a hurry to stop the bot. */
  #pause(length: string): string[] {
    const lengthMs = pauseLengthMs(length);
    const stored = this.#control('pause', lengthMs && this.#parts.clock.now() + lengthMs);
    const paused = this.#words.paused(stored?.until);
    if (length && !lengthMs) return [paused, this.#words.notADuration];
    return lengthMs && stored && !stored.until ? [paused, this.#words.alreadyPaused] : [paused];
  }

  #askToExit(name: ExitCommand, userId: number | undefined): string[] {
    const { clock, setup } = this.#parts;
    this.#exit = { name, userId, expiresAt: clock.now() + CONFIRM_WITHIN_MS };
    const question = this.#words[name === 'close' ? 'confirmClose' : 'confirmFlatten'](CONFIRM_WITHIN_MS / SECOND_MS);
    try {
      return [...positionLines(this.#status(), setup), question];
    } catch {
      // A journal that cannot be read must not stand in the way of an exit.
      return [question];
    }
  }

  #confirmExit(userId: number | undefined): string {
    const { clock } = this.#parts;
    const asked = this.#exit;
    if (!asked || asked.userId !== userId || clock.now() > asked.expiresAt) return this.#words.nothingToConfirm;
    this.#exit = null;
    this.#control(asked.name);
    return asked.name === 'close' ? this.#words.closing : this.#words.flattening;
  }

  /** Returns undefined if the journal failed, and the command went straight to the guard. */
  #control(name: Command, until?: number): Control | undefined {
    const { journal, obeyUnstored } = this.#parts;
    try {
      return control(journal, name, until);
    } catch (error) {
      if (name === 'resume' || !obeyUnstored) throw error;
      obeyUnstored(name);
    }
  }

  #answerOf(lines: string[], trusted: boolean): ChatReply {
    const { redact, setup } = this.#parts;
    return { text: redact([headingOf(setup), ...lines.map(oneLine)].join('\n')), trusted };
  }
}
