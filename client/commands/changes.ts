import { journalEnd } from '../../activities/journal/store.js';
import { findMissed, readStretch, type Missed } from '../../activities/journal/follow/cursor.js';
import { Fault } from '../../activities/runtime/fault.js';
import { appliedStrategy } from '../hub-lookups.js';
import type { Invocation } from '../invocation.js';

const MOST_ENTRIES = 100_000;

/** A cursor from before the backup has missed nothing by a restore. */
function whyRefused({ gaps, isUnknown }: Missed): string | undefined {
  if (gaps.missing) return 'This cursor is too old: changes after it are not in the journal.';
  if (isUnknown) return 'The journal has not reached this cursor, or has lost it. The hub may have been restored.';
  return (gaps.added ?? gaps.renamed) && "The table's columns have changed since this cursor.";
}

export async function changesCommand(
  invocation: Invocation,
  typed: string,
  { after, limit }: { after?: number; limit: number },
): Promise<void> {
  const { name, id } = await appliedStrategy(invocation, typed);
  const strategy = invocation.config().strategies[name]!;
  if (strategy.kind !== 'mirror' || !strategy.journal) throw new Fault('BadRequest', `${name} keeps no journal.`);
  if (limit > MOST_ENTRIES) throw new Fault('BadRequest', `--limit is at most ${MOST_ENTRIES}.`);

  const hub = invocation.hub();
  if (after === undefined)
    return invocation.terminal.data({ cursor: await journalEnd(hub, id), more: false, changes: [] });
  let stretch = await readStretch(hub, id, after, limit);
  while (stretch?.gap) stretch = await readStretch(hub, id, stretch.upTo, limit);
  const why = whyRefused(await findMissed(hub, id, after));
  const again = `Take a new cursor with kdflow changes ${name}, copy the table, and go on from that cursor.`;
  if (why) throw new Fault('BadData', `${why} ${again}`);
  const { upTo = after, entries = [] } = stretch ?? {};
  invocation.terminal.data({
    cursor: upTo,
    more: entries.length > 0 && upTo < (await journalEnd(hub, id)),
    changes: entries.map((entry) => ({ ...entry, formerNumber: undefined, seenAt: new Date(entry.seenAt) })),
  });
}
