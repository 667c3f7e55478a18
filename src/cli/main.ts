#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { Failure, InputError } from '../lib/errors.ts';
import { oneLine } from '../lib/text.ts';
import { declareAnalysts } from './usage/analysts.ts';
import { declareDecisions } from './usage/decisions.ts';
import { declareDownload } from './usage/download.ts';
import { declareGate } from './usage/gate.ts';
import { declareOperate } from './usage/operate.ts';
import { declarePlaybook } from './usage/playbook.ts';
import { declareRead } from './usage/read.ts';
import { declareReplay } from './usage/replay.ts';
import { declareReport } from './usage/report.ts';
import { declareTrade } from './usage/trade.ts';

const program = new Command('looptrader')
  .description(
    'Trades one perpetual contract in a loop: perceive, decide, execute, review, update. It promises no profit.',
  )
  .version(manifest.version)
  .option('--config <file>', 'the configuration (default: config/looptrader.yaml, if it exists)')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

for (const declare of [
  declareTrade,
  declareReplay,
  declareRead,
  declareDecisions,
  declareReport,
  declarePlaybook,
  declareAnalysts,
  declareGate,
  declareDownload,
  declareOperate,
]) {
  declare(program);
}

// A reader such as `head` may close the pipe early. That ends a report, but must not end a daemon that holds a position.
process.stdout.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof InputError || error instanceof Failure) {
    for (const line of error.message.split('\n')) console.error(`error: ${oneLine(line)}`);
    process.exitCode = error instanceof InputError ? 2 : 1;
  } else {
    // Print only the stack, because an error's other fields can hold a request with an API key in it.
    console.error(error instanceof Error ? error.stack : String(error));
    process.exitCode = 1;
  }
}
