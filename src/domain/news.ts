/** One news headline. `time` is when it was published, and `source` names its outlet. */
export interface Headline {
  time: number;
  title: string;
  source: string;
  url: string;
}

/** The news chosen for one decision. */
export interface NewsView {
  /** `off`: no source is configured. `down`: every source has failed for too long, so opens and adds are blocked. */
  status: 'ok' | 'off' | 'down';
  headlines: readonly Headline[];
}

export const NO_NEWS: NewsView = { status: 'off', headlines: [] };
