import type { Command } from 'commander';

export function declareRead(_program: Command): void {}
