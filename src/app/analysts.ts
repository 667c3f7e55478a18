import type { ModelParts, ModelSettings } from '../adapters/models/index.ts';
import { rulesAnalyst } from '../adapters/rules/analyst.ts';
import { rulesProposer } from '../adapters/rules/proposer.ts';
import type { Setup } from '../domain/setup.ts';

/** Builds the analyst, which decides and reviews, and the proposer of playbook changes. Only a model loads an SDK. */
export async function createAnalysts(setup: Setup, parts: ModelParts) {
  if (setup.analyst === 'rules') return { analyst: rulesAnalyst(setup), proposer: rulesProposer(setup) };
  const [{ createModel }, { modelAnalyst }, { modelProposer }] = await Promise.all([
    import('../adapters/models/index.ts'),
    import('../adapters/models/analyst.ts'),
    import('../learn/prompt.ts'),
  ]);
  const model = createModel(parts);
  return { analyst: modelAnalyst(model, setup, parts.journal), proposer: modelProposer(model, setup) };
}

/** Throws an `InputError` if a key or a price that the analyst needs is missing or wrong. It sends and writes nothing. */
export async function checkAnalystSecrets(settings: ModelSettings): Promise<void> {
  if (settings.config.analyst.kind === 'rules') return;
  const { createProvider } = await import('../adapters/models/index.ts');
  createProvider(settings);
}
