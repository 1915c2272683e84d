// How large a config may be.

export const LIMITS = {
  megabytes: 2,
  strategies: 1000,
  /** MySQL allows 1,017 in a table. */
  columns: 1000,
  /** Over a strategy's columns. They are stored with it in the hub, and read with it for every batch. */
  codes: 50_000,
};

export const USE_A_LOOKUP = 'For a long list of codes, mirror the form that has them, and use a lookup.';
