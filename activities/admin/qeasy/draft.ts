// One strategy in the making, and what could not be carried into it.
import type { KnownForm } from './forms.js';
import type { Scheme } from './schemes.js';
import type { Row } from './values.js';

export interface DraftColumn {
  from?: string;
  value?: string;
  sql?: string;
  type?: string;
  length?: number;
  label?: string;
  lookup?: { strategy: string; match: string; value: string };
}

export interface Draft {
  name: string;
  scheme: Scheme;
  form?: KnownForm;
  row?: Row;
  /** Its keys in the config. Absent if there is nothing to show. */
  settings?: Record<string, unknown> & { columns?: Record<string, DraftColumn> };
  /** The table that the other tool fills. */
  oldTable?: string;
  /** That table has no column for Kingdee's id of a row. */
  lacksKey?: boolean;
  /** Why it cannot be used as it is. It is then printed as a comment. */
  obstacles: string[];
  notCarried: string[];
  remarks: string[];
}

export const newDraft = (name: string, scheme: Scheme): Draft => ({
  ...{ name, scheme },
  ...{ obstacles: [], notCarried: [], remarks: [] },
});

/** The name, or the first like it that is free. It is then taken. */
export function freeName(name: string, taken: Set<string>, separator: string): string {
  let free = name;
  for (let count = 2; taken.has(free.toLowerCase()); count++) free = `${name}${separator}${count}`;
  taken.add(free.toLowerCase());
  return free;
}
