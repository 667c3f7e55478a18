import type { Alert } from '../../domain/events.ts';

/** What each alert means for the owner, in English. */
export const ALERT_TEXTS: Record<Alert, string> = {
  market_data: 'Market data is stale or missing, so no new risk is taken.',
  venue: 'The venue cannot be reached, so no new risk is taken.',
  venue_config: 'The venue refuses the key or an account setting; a person must fix it.',
  foreign_activity:
    "The account holds size or orders on this symbol that are not this bot's. They are left alone, and no new risk is taken.",
  books_disagree: 'The journal and the venue disagree, so no new risk is taken.',
  stop_failed: 'A stop could not be placed. Check the position on the venue now.',
  stray_stop:
    "The venue will not cancel an old stop of this bot's, which could close a later trade. No new risk is taken while it rests.",
  exit_blocked:
    'The position cannot be closed, because another order is in the way. Cancel that order on the venue now.',
  second_daemon:
    'A second daemon is trading this account from a copy of the journal. No new risk is taken. Stop one of them, then resume the other.',
  unsafe_shutdown:
    'The daemon is stopping while the position may have no stop, or is not closed yet. Check it on the venue now.',
  stalled: 'The daemon has stalled, and is exiting so that it can be restarted.',
  model: 'The model is not answering. Stops keep working, and reviews wait.',
  budget: 'The model budget is spent, so there are no new signals. Stops keep working.',
  news: 'News cannot be fetched, so no new risk is taken.',
  journal:
    'The journal cannot be used, so no new risk is taken. Stops and exits keep working. Check the disk and the data folder.',
};
