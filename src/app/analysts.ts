// Builds every analyst of the roster, and the parts through which the loop reaches whichever is in charge.
import type { ModelParts, ModelSettings } from '../adapters/models/index.ts';
import { rulesAnalyst } from '../adapters/rules/analyst.ts';
import { rulesProposer } from '../adapters/rules/proposer.ts';
import { aboutChallenger, type ChallengerConfig } from '../config/challengers.ts';
import type { Alerts, Emit } from '../domain/events.ts';
import type { Analyst } from '../domain/ports.ts';
import type { Setup } from '../domain/setup.ts';
import { createLearner, type LearnerParts } from '../learn/learner.ts';
import { Promoter } from '../learn/promoter.ts';
import type { Proposer } from '../learn/proposal.ts';
import { rosterOf } from '../learn/roster.ts';
import { InputError } from '../lib/errors.ts';
import { Challengers, type Contender } from '../loop/challengers.ts';
import type { LoopParts } from '../loop/parts.ts';

interface AnalystParts extends Omit<ModelParts, 'analyst' | 'replay'>, Pick<LearnerParts, 'history' | 'frozen'> {
  alerts: Alerts;
  emit: Emit;
  /** A daemon that only guards asks nobody, so it needs no key. */
  guardOnly?: boolean;
  /** A replay has a budget for each analyst, by its key, and a file of the replies that it has already paid for. */
  replay?: { budgetsUsd: ReadonlyMap<string, number>; cachePath: string };
  /** Makes the decisions of the analyst with this key in place of a model. The rule-based analyst does its other work. */
  standIn?: { key: string; decide(rules: Analyst): Analyst['decide'] };
}

interface BuiltAnalyst {
  contender: Contender;
  proposer: Proposer;
}

/** Builds the analyst, the learner and the challengers. Only a model loads an SDK. */
export async function createAnalysts(
  setup: Setup,
  parts: AnalystParts,
): Promise<Pick<LoopParts, 'analyst' | 'learner' | 'challengers' | 'promoter'>> {
  const { journal, clock, alerts, emit, history, frozen, guardOnly } = parts;
  const keys = guardOnly ? [setup.analyst] : rosterOf(setup).map(({ analyst }) => analyst);
  const built = new Map<string, BuiltAnalyst>();
  for (const key of keys) built.set(key, await buildAnalyst(key, setup, parts));

  const inCharge = () => built.get(setup.analyst) as BuiltAnalyst;
  const proposer: Proposer = {
    get name() {
      return inCharge().proposer.name;
    },
    propose: (briefing) => inCharge().proposer.propose(briefing),
  };
  const learner = createLearner({ setup, journal, clock, proposer, emit, history, frozen });
  // The alerts about a model are those of the analyst in charge, and its successor raises its own.
  const onHandOver = () => {
    alerts.clear('model');
    alerts.clear('budget');
  };
  const promoter = frozen || guardOnly ? undefined : new Promoter({ setup, journal, clock, learner, emit, onHandOver });
  if (built.size === 1) return { analyst: inCharge().contender, learner };

  const analyst: Analyst = {
    get name() {
      return setup.analyst;
    },
    // A paper position is played on the journal's candles.
    readsJournal: true,
    decide: (input) => inCharge().contender.decide(input),
    review: (input) => inCharge().contender.review(input),
  };
  const contenders = [...built.values()].map(({ contender }) => contender);
  return { analyst, learner, promoter, challengers: new Challengers({ setup, journal, learner, emit, contenders }) };
}

async function buildAnalyst(key: string, shared: Setup, parts: AnalystParts): Promise<BuiltAnalyst> {
  const { config, journal, alerts, replay, standIn } = parts;
  if (key === 'rules' || key === standIn?.key || parts.guardOnly) {
    const rules = rulesAnalyst(shared);
    const decide = key === standIn?.key ? standIn.decide(rules) : rules.decide;
    return { contender: { ...rules, name: key, decide }, proposer: rulesProposer(shared) };
  }

  const [{ createModel }, { modelAnalyst }, { modelProposer }] = await Promise.all([
    import('../adapters/models/index.ts'),
    import('../adapters/models/analyst.ts'),
    import('../learn/prompt.ts'),
  ]);
  const isConfigured = key === rosterOf(shared)[0].analyst;
  const challenger = isConfigured ? undefined : config.challengers.find((challenger) => challenger.key === key);
  const setup = { ...shared, analyst: key, instructions: (challenger ?? shared).instructions };
  const model = createModel({
    ...parts,
    analyst: challenger,
    replay: replay && { budgetUsd: replay.budgetsUsd.get(key) ?? 0, cachePath: replay.cachePath },
    alerts: {
      raise(alert, detail) {
        if (shared.analyst === key) alerts.raise(alert, challenger ? messageAbout(challenger, detail) : detail);
      },
      clear(alert) {
        if (shared.analyst === key) alerts.clear(alert);
      },
    },
  });
  return {
    contender: modelAnalyst(model, setup, journal, challenger?.playbook),
    proposer: modelProposer(model, setup),
  };
}

const messageAbout = ({ name }: ChallengerConfig, message: string) => `challenger ${name}: ${aboutChallenger(message)}`;

/** Throws an `InputError` if a key or a price that any analyst needs is missing or wrong. It sends and writes nothing. */
export async function checkAnalystSecrets(settings: ModelSettings): Promise<void> {
  const { analyst, challengers } = settings.config;
  const models = challengers.filter(({ kind }) => kind !== 'rules');
  if (analyst.kind === 'rules' && models.length === 0) return;
  const { createProvider } = await import('../adapters/models/index.ts');
  if (analyst.kind !== 'rules') createProvider(settings);
  for (const challenger of models) {
    try {
      createProvider({ ...settings, analyst: challenger });
    } catch (error) {
      throw error instanceof InputError ? new InputError(messageAbout(challenger, error.message)) : error;
    }
  }
}
