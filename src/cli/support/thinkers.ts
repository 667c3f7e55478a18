import type { ClaudeParts } from '../../adapters/claude/index.ts';
import { rulesAnalyst } from '../../adapters/rules/analyst.ts';
import { rulesProposer } from '../../adapters/rules/proposer.ts';
import type { Settings } from '../../config/load.ts';
import { Journal } from '../../journal/journal.ts';
import { Troubles } from '../../loop/events.ts';
import { type Setup, setupOf } from '../../loop/setup.ts';

/** Who decides and reviews, and who proposes playbook changes. The SDK is loaded only for Claude. */
export async function thinkersFor(setup: Setup, parts: ClaudeParts) {
  if (setup.analyst === 'rules') return { analyst: rulesAnalyst(setup), proposer: rulesProposer(setup) };
  const [{ createClaude }, { modelAnalyst }, { modelProposer }] = await Promise.all([
    import('../../adapters/claude/index.ts'),
    import('../../adapters/claude/analyst.ts'),
    import('../../playbook/prompt.ts'),
  ]);
  const model = createClaude(parts);
  return { analyst: modelAnalyst(model, setup, parts.journal), proposer: modelProposer(model, setup) };
}

/** Refuses a missing key before anything is written, by building them on a journal that is thrown away. */
export async function checkThinkers(settings: Settings): Promise<void> {
  const journal = new Journal();
  await thinkersFor(setupOf(settings.config), { ...settings, journal, clock: Date, troubles: new Troubles(() => {}) });
  journal.close();
}
