// The checks of `doctor` that need no network: configuration, `.env`, data folder, journal and page.
import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { ENV_PATH } from '../../config/env.ts';
import { DEFAULT_CONFIG_PATH, type Settings } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { setupOf } from '../../config/setup.ts';
import { Journal } from '../../journal/journal.ts';
import { daemonRuns } from '../../journal/lock.ts';
import { examine } from '../../journal/upkeep.ts';
import type { CheckResult } from '../../lib/check.ts';
import { InputError, messageOf } from '../../lib/errors.ts';
import { accessOf } from '../../report/serve/access.ts';
import { journalPath } from '../journal.ts';
import { attempt, failed, passed, warned } from './results.ts';

const MIB = 1024 * 1024;
const LOW_DISK_MIB = 200;

export async function checkLocally(settings: Settings, configPath: string | undefined): Promise<CheckResult[]> {
  return [
    checkConfiguration(settings.config, configPath),
    ...checkEnvFile(),
    checkDataFolder(settings.config),
    await attempt('database', (name) => checkJournal(name, settings.config)),
    await attempt('page', (name) => checkPage(name, settings)),
  ];
}

function checkConfiguration({ mode, exchange, timeframe, analyst }: Config, path = DEFAULT_CONFIG_PATH): CheckResult {
  const summary = `${mode}, ${exchange.symbol} on ${exchange.id}, ${timeframe} candles, the ${analyst.kind} analyst`;
  return existsSync(path)
    ? passed('configuration', `${path}: ${summary}`)
    : warned(
        'configuration',
        `There is no ${path}, so the defaults apply: ${summary}. \`looptrader init\` writes one.`,
      );
}

function checkEnvFile(): CheckResult[] {
  if (!existsSync(ENV_PATH)) {
    const misnamed = `${ENV_PATH}.txt`;
    return existsSync(misnamed) ? [failed(ENV_PATH, `It was saved as ${misnamed}. Rename it to ${ENV_PATH}.`)] : [];
  }
  const shared = process.platform !== 'win32' && (statSync(ENV_PATH).mode & 0o077) !== 0;
  return shared ? [warned(ENV_PATH, `Other users of this machine can read it. Run: chmod 600 ${ENV_PATH}`)] : [];
}

function checkDataFolder(config: Config): CheckResult {
  const name = 'data folder';
  const folder = config.data_dir;
  const nearest = nearestExisting(resolve(folder));
  try {
    // With the slash, a plain file in the folder's place fails too.
    accessSync(`${nearest}/`, constants.W_OK);
    if (existsSync(journalPath(config))) accessSync(journalPath(config), constants.W_OK);
  } catch (error) {
    return failed(name, `${folder} cannot be written (${messageOf(error)}). Give it to this user, or change data_dir.`);
  }
  const { bavail, bsize } = statfsSync(nearest);
  const freeMib = Math.floor((bavail * bsize) / MIB);
  if (freeMib >= LOW_DISK_MIB) return passed(name, `${folder} can be written, with ${freeMib} MiB free`);
  const verdict = freeMib === 0 ? failed : warned;
  return verdict(name, `${folder} has ${freeMib} MiB free, and on a full disk the bot opens nothing. Free some space.`);
}

const nearestExisting = (path: string): string =>
  existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));

function checkJournal(name: string, config: Config): CheckResult {
  const path = journalPath(config);
  if (!existsSync(path)) return passed(name, `none yet; the first run creates ${path}`);
  if (isOutdated(path)) return passed(name, `${path} has an older format; the next run backs it up and upgrades it`);

  const journal = new Journal(path);
  try {
    journal.assertBelongsTo(setupOf(config));
  } finally {
    journal.close();
  }
  return passed(name, `${path} is sound${daemonRuns(path) ? ', and a daemon is running on it' : ''}`);
}

function isOutdated(path: string): boolean {
  try {
    const { damage, outdated } = examine(path);
    if (damage) throw new Error(damage);
    return outdated;
  } catch (error) {
    throw new InputError(`${path} cannot be read (${messageOf(error)}). Restore a backup, or change data_dir.`);
  }
}

function checkPage(name: string, { config, env }: Settings): CheckResult {
  if (config.web.port === false) return passed(name, 'off, since web.port is false');
  return passed(name, `will listen on ${accessOf(config, env).host}, port ${config.web.port}`);
}
