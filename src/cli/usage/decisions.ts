import type { Command } from 'commander';

export function declareDecisions(_program: Command): void {}
