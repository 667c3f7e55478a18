import type { Command } from 'commander';

export function declarePlaybook(_program: Command): void {}
