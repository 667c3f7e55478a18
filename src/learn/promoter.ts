import { netEdge } from '../domain/edge.ts';
import type { Emit, EventOf } from '../domain/events.ts';
import type { Clock, Learner } from '../domain/ports.ts';
import type { Setup } from '../domain/setup.ts';
import { isJournalError } from '../journal/database.ts';
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { ScorecardStore } from '../journal/scorecards.ts';
import { DAY_MS } from '../lib/time.ts';
import { earnedPromotion, nameOf, type Promotion, STANDING, type Standing, standingOf } from './roster.ts';

/** Evidence near the threshold comes and goes, so the same promotion is offered again only after this long. */
const REMIND_AFTER_MS = 30 * DAY_MS;

interface PromoterParts {
  /** A promotion changes `setup.analyst`, which every other part of the loop reads. */
  setup: Setup;
  journal: Journal;
  clock: Clock;
  learner: Learner;
  emit: Emit;
  /** Called after another analyst has taken charge. */
  onHandOver(): void;
}

/** Puts a challenger in charge when its evidence or a person calls for it, and announces each step. */
export class Promoter {
  readonly #parts: PromoterParts;

  constructor(parts: PromoterParts) {
    this.#parts = parts;
    this.#despiteJournal(() => this.#noteEditedSettings());
  }

  /** Weighs the evidence before a candle is decided, and hands over if a promotion is due and the bot is `flat`. */
  promoteIfDue(flat: boolean): void {
    const { journal, setup, learner, onHandOver } = this.#parts;
    // An update tests its proposal on the signals of one analyst from start to finish.
    if (learner.updating()) return;
    this.#despiteJournal(() => {
      const standing = standingOf(journal, setup);
      if (this.#advanced(standing, flat) === standing) return;
      // The standing is read again under the write lock, since a person's command comes from another process.
      const inCharge = journal.transaction(() => this.#store(flat));
      if (inCharge === setup.analyst) return;
      setup.analyst = inCharge;
      onHandOver();
      learner.refresh();
    });
  }

  /** Returns the standing that the evidence and a person's word lead to, which is the same object if nothing changes. */
  #advanced(standing: Standing, flat: boolean): Standing {
    const { journal, setup, clock } = this.#parts;
    const byPerson = standing.next?.state === 'chosen' || standing.next?.state === 'approved';
    const next = byPerson ? standing.next : earnedPromotion(journal, setup, standing);
    const time = clock.now();
    if (next && flat && next.state !== 'awaiting_approval') {
      const personChose = next.state === 'chosen';
      const promotion = this.#promotion(standing.inCharge, next.analyst, personChose ? 'person' : 'evidence');
      // The promotion that a person has overruled is not offered to them again at once.
      const announced = personChose ? { analyst: standing.inCharge, time } : null;
      const promotions = [...standing.promotions, promotion];
      return { ...standing, inCharge: next.analyst, next: null, personChose, announced, promotions };
    }
    if (next?.analyst === standing.next?.analyst && next?.state === standing.next?.state) return standing;
    const { announced } = standing;
    const isNews =
      next?.state === 'awaiting_approval' &&
      (announced?.analyst !== next.analyst || time >= announced.time + REMIND_AFTER_MS);
    return { ...standing, next, announced: isNews ? { analyst: next.analyst, time } : announced };
  }

  /** Stores and announces the next standing, and returns who is in charge under it. */
  #store(flat: boolean): string {
    const { journal, setup } = this.#parts;
    const before = standingOf(journal, setup);
    const after = this.#advanced(before, flat);
    journal.state.set(STANDING, after);
    if (after.inCharge !== before.inCharge) {
      journal.claim({ ...setup, analyst: after.inCharge });
      // A waiting proposal was tested on the signals of the analyst that leaves.
      journal.store(PlaybookStore).lapseWaiting();
      this.#announce('promoted', after.inCharge, after.promotions.at(-1) as Promotion);
    } else if (after.next && after.announced !== before.announced) {
      const offer = this.#promotion(before.inCharge, after.next.analyst, 'evidence');
      this.#announce('awaiting_approval', after.next.analyst, offer);
    }
    return after.inCharge;
  }

  /** Stores the end of a promotion that the owner's edit has overruled, so that undoing the edit does not revive it. */
  #noteEditedSettings(): void {
    const { journal, setup } = this.#parts;
    const stored = journal.state.get(STANDING);
    const standing = standingOf(journal, setup);
    if (!stored || JSON.stringify(stored) === JSON.stringify(standing)) return;
    journal.transaction(() => {
      if (stored.inCharge !== stored.configured && stored.inCharge !== standing.inCharge) {
        const ended = this.#promotion(stored.inCharge, standing.inCharge, 'configuration');
        ended.replaced = stored.promotions.at(-1)?.name ?? ended.replaced;
        standing.promotions.push(ended);
        this.#announce('ended', standing.inCharge, ended);
      }
      journal.state.set(STANDING, standing);
    });
  }

  #promotion(replacedKey: string, analyst: string, by: Promotion['by']): Promotion {
    const { setup, clock } = this.#parts;
    return { time: clock.now(), by, name: nameOf(setup, analyst), replaced: nameOf(setup, replacedKey), replacedKey };
  }

  #announce(outcome: EventOf<'promotion'>['outcome'], analyst: string, { name, replaced, by }: Promotion): void {
    const { journal, setup, emit } = this.#parts;
    const estimate = journal.store(ScorecardStore).get({ ...setup, analyst })?.estimate;
    emit({ type: 'promotion', outcome, name, replaced, by, edge: estimate?.days ? netEdge(estimate) : null });
  }

  /** A promotion that cannot be stored waits for a later candle. The guard reports a failing journal. */
  #despiteJournal(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!isJournalError(error)) throw error;
    }
  }
}
