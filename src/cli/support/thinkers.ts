import type { ModelParts, ModelSettings } from '../../adapters/claude/index.ts';
import { rulesAnalyst } from '../../adapters/rules/analyst.ts';
import { rulesProposer } from '../../adapters/rules/proposer.ts';
import type { Setup } from '../../loop/setup.ts';

/** Builds the analyst, which decides and reviews, and the proposer of playbook changes. Only a model loads an SDK. */
export async function thinkersFor(setup: Setup, parts: ModelParts) {
  if (setup.analyst === 'rules') return { analyst: rulesAnalyst(setup), proposer: rulesProposer(setup) };
  const [{ createClaude }, { modelAnalyst }, { modelProposer }] = await Promise.all([
    import('../../adapters/claude/index.ts'),
    import('../../adapters/claude/analyst.ts'),
    import('../../playbook/prompt.ts'),
  ]);
  const model = createClaude(parts);
  return { analyst: modelAnalyst(model, setup, parts.journal), proposer: modelProposer(model, setup) };
}

/** Throws an `InputError` if a secret that the analyst needs is missing or malformed. It sends and writes nothing. */
export async function checkThinkers(settings: ModelSettings): Promise<void> {
  if (settings.config.analyst.kind === 'rules') return;
  const { createProvider } = await import('../../adapters/claude/index.ts');
  createProvider(settings);
}
