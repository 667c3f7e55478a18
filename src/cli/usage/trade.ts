import type { Command } from 'commander';

export function declareTrade(_program: Command): void {}
