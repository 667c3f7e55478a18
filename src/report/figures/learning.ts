import { changedParams, completeBounds, namesInUse, PARAM_NAMES } from '../../domain/parameters.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { currentPlaybook, playbookHistory } from '../../learn/history.ts';
import { effectLines } from '../../learn/history-text.ts';

/** The most updates and rules that the page lists. Weekly updates take several years to reach it. */
const MAX_LISTED = 300;

export type LearningFigures = ReturnType<typeof learningOf>;

/** The playbook's history for the report: each parameter's path, the proposed updates and the rules. */
export function learningOf(journal: Journal, setup: Setup) {
  const story = playbookHistory(journal, setup);
  const current = currentPlaybook(journal, setup);
  const bounds = completeBounds(setup.playbook.params);
  const versions = story.filter(({ version }) => version !== null);
  const moves = versions.filter(
    ({ params }, index) => changedParams(versions[index - 1]?.params ?? params, params).length > 0,
  );
  const rules = [...new Map(versions.flatMap(({ rules }) => rules.map((rule) => [rule.id, rule] as const))).values()];
  const statusOrder = ['dropped', 'on_trial', 'supported'];
  const updates = story.filter(({ source }) => source !== 'start');

  const used = PARAM_NAMES.filter((name) =>
    [current, ...versions].some(({ params }) => namesInUse(params).includes(name)),
  );
  const params = used.map((name) => {
    const steps = versions.filter(({ params }, index) => params[name] !== versions[index - 1]?.params[name]);
    return {
      name,
      ...bounds[name],
      value: current.params[name],
      path: steps.map(({ created_at, params }) => ({ time: created_at, value: params[name] })),
      /** The time of the parameter's last change, if that change completed a swing back and forth. */
      swung_at: steps.at(-1)?.swinging.includes(name) ? (steps.at(-1)?.created_at ?? null) : null,
    };
  });

  return {
    version: current.version,
    params,
    parameter_changes: moves.map(({ created_at }) => created_at),
    update_count: updates.length,
    updates: updates.slice(-MAX_LISTED).map((update) => {
      const { rules, ...entry } = update;
      const before = versions[versions.indexOf(update) - 1] ?? update;
      return {
        ...entry,
        changed_params: changedParams(before.params, update.params),
        effects: update.version === null ? [] : effectLines(update),
      };
    }),
    rule_count: rules.length,
    rules: rules.toSorted((a, b) => statusOrder.indexOf(a.status) - statusOrder.indexOf(b.status)).slice(-MAX_LISTED),
  };
}
