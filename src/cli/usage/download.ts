import type { Command } from 'commander';

export function declareDownload(_program: Command): void {}
