import type { Command } from 'commander';
import { dbOption, jsonOption, lazily, limitOption, wholeFrom } from '../support/arguments.ts';

export function declarePlaybook(program: Command): void {
  const read = () => import('../commands/playbook.ts');
  const steer = () => import('../commands/playbook-steer.ts');
  const number = wholeFrom(1, 1e9);
  const version = (text: string) => number(text.replace(/^v/i, ''));

  const playbook = program
    .command('playbook')
    .description('see and steer what was learned: the parameters and rules in force')
    .addOption(dbOption())
    .addOption(jsonOption())
    .action(lazily(read));

  playbook
    .command('log')
    .description('each version: what changed, why, on what evidence, and whether it has helped since')
    .option('--all', 'also the proposals that were not adopted')
    .addOption(limitOption())
    .action(lazily(read, 'log'));

  playbook
    .command('diff')
    .description('what differs between two versions, and which versions made the changes')
    .argument('[from]', 'default: the version before the newest', version)
    .argument('[to]', 'default: the newest', version)
    .action(lazily(read, 'diff'));

  playbook
    .command('rollback')
    .description('bring back an earlier version, as a new one')
    .argument('[version]', 'default: one version back', version)
    .action(lazily(steer, 'rollBack'));

  playbook.command('pin').description('stop updates from changing the playbook').action(lazily(steer, 'pinPlaybook'));
  playbook.command('unpin').description('let updates change the playbook again').action(lazily(steer, 'unpinPlaybook'));

  playbook
    .command('approve')
    .description('adopt the proposal that waits for approval')
    .argument('[proposal]', 'approve only if this is the waiting proposal', number)
    .action(lazily(steer, 'approveProposal'));

  playbook.command('export').description('print the playbook in force as JSON').action(lazily(steer, 'exportFile'));

  playbook
    .command('import')
    .description(
      "adopt another bot's playbook within these bounds; a journal also brings its scores, lessons and signals",
    )
    .argument('<file>', 'a journal (.db), or JSON as `playbook export` prints it')
    .action(lazily(steer, 'importFile'));
}
