import type { Command } from 'commander';

export function declareOperate(_program: Command): void {}
