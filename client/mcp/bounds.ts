// Keeps an answer to what an assistant can read, and says what was left out.
import { excerpt, grouped } from '../../activities/contract/words.js';

/** In characters of JSON, for each long list of an answer. */
export const ROOM = { rows: 30_000, other: 10_000 };
const LONGEST_CELL = 1000;

export class Bounds {
  private readonly said = new Set<string>();

  /** For the answer's `cut`. Undefined while it is whole. */
  get cut(): string[] | undefined {
    return this.said.size > 0 ? [...this.said] : undefined;
  }

  say(what: string): void {
    this.said.add(what);
  }

  /** As many from the start as fit, and at least one. */
  first<T>(items: T[], room: number): T[] {
    let used = 0;
    return items.filter((item, index) => (used += JSON.stringify(item).length + 1) <= room || index === 0);
  }

  list<T>(what: string, items: T[], room = ROOM.other, advice = ''): T[] {
    const kept = this.first(items, room);
    if (kept.length < items.length)
      this.say(`Only ${grouped(kept.length)} of ${grouped(items.length)} ${what} are given. ${advice}`.trim());
    return kept;
  }

  /** A row of many long cells has less room for each. */
  cells(values: (string | null)[]): (string | null)[] {
    const long = values.filter((value) => value !== null && value.length > LONGEST_CELL / 10).length;
    const most = Math.min(LONGEST_CELL, Math.floor(ROOM.other / Math.max(long, 1)));
    return values.map((value) => {
      const shown = excerpt(value, Math.max(most, LONGEST_CELL / 10));
      if (shown !== value) this.say('Long texts are cut, and end in "…".');
      return shown;
    });
  }
}
