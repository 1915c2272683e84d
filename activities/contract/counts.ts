// What a job counts, and how its result spells that.
import { grouped, plural } from './words.js';

const WORDS = {
  read: (count) => `${plural(count, 'row')} read`,
  missing: (count) => `${grouped(count)} missing`,
  extra: (count) => `${grouped(count)} extra`,
  different: (count) => `${grouped(count)} different`,
  written: (count) => `${grouped(count)} written`,
  removed: (count) => `${grouped(count)} removed`,
  putBack: (count) => `${plural(count, 'row')} put back`,
  leftAlone: (count) => `${plural(count, 'bill')} left alone`,
  /** Rows that differ only because their bill changed after the last sync. */
  unsynced: (count) => `${grouped(count)} changed since the last sync`,
  /** Rows that a comparison found to be dead letters, and those of them that a person has accepted. */
  unproven: (count) => `${grouped(count)} unproven`,
  accepted: (count) => plural(count, 'accepted dead letter'),
  newDeadLetters: (count) => plural(count, 'new dead letter'),
  newConflicts: (count) => plural(count, 'new conflict'),
  newWithdrawn: (count) => plural(count, 'newly withdrawn bill'),
  /** Dead letters, each time that a job meets one. */
  rejected: undefined,
  /** Rows that kept a value because Kingdee did not give its field. */
  unread: undefined,
} satisfies Record<string, ((count: number) => string) | undefined>;

export type CountName = keyof typeof WORDS;
export const COUNT_NAMES = Object.keys(WORDS) as CountName[];
export type Counts = Partial<Record<CountName, number>>;

export function sumCounts(...all: (Counts | undefined)[]): Counts {
  const total: Counts = {};
  for (const [name, count] of all.flatMap((counts) => Object.entries(counts ?? {})) as [CountName, number][]) {
    if (count > 0) total[name] = (total[name] ?? 0) + count;
  }
  return total;
}

export function describeCounts(counts: Counts): string {
  return COUNT_NAMES.flatMap((name) => (counts[name] && WORDS[name]?.(counts[name])) || []).join(', ');
}

export const anyDifference = ({ missing, extra, different }: Counts): boolean => Boolean(missing || extra || different);
