// Stretches of time and of keys, as workflows, sources and targets name them.

/** Kingdee's wall-clock time, `YYYY-MM-DD HH:mm:ss`, with up to three decimals and no trailing zeros among them. */
export type WallTime = string;

/** Bills with any change date at or after `from` and before `to`. With neither, every bill. */
export interface Window {
  from?: WallTime;
  to?: WallTime;
  /** The one field to select on, in place of the change dates. */
  by?: string;
}

/** Bills with a key above `after`, up to and including `upTo`. */
export interface KeyRange {
  after?: string;
  upTo?: string;
}
