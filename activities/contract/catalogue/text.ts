// The form of the catalogue. Each module has one subject, and each entry is a Text, or a function that makes one.
import type { Language } from '../../../strategies/settings.js';
import { DAY, duration, grouped, listed } from '../words.js';

/** The same words in every language. It is plain text: whoever shows it escapes it. */
export type Text = Record<Language, string>;

/** A problem, as people read it. The three texts are whole without the rest, and hold no command. */
export interface Explanation {
  what: Text;
  /** What it means for the reports. */
  means: Text;
  remedy: Text;
  /** For those who have a terminal. It never allows deletes. */
  command?: string;
  /** A fault's own words, in English. They may name any command. */
  detail?: string;
}

type Part = Text | false | undefined | 0 | '';

const joined = (parts: Part[], language: Language, between: string): string =>
  parts.flatMap((part) => (part ? part[language] : [])).join(between);

export const sentences = (...parts: Part[]): Text => ({ en: joined(parts, 'en', ' '), zh: joined(parts, 'zh', '') });

export const phrases = (...parts: Part[]): Text => ({ en: joined(parts, 'en', ', '), zh: joined(parts, 'zh', '，') });

/** `some` are the first few of `total`. */
export const names = (some: string[], total = some.length): Text => ({
  en: listed(some, total),
  zh: some.join('、') + (total > some.length ? `（另有 ${grouped(total - some.length)} 个）` : ''),
});

/** Rounded to its largest unit, from a second to days. */
export function lengthOfTime(milliseconds: number): Text {
  const units = { 天: DAY, 小时: 3_600_000, 分钟: 60_000 };
  const [unit, size] = Object.entries(units).find(([, size]) => milliseconds >= size) ?? ['秒', 1000];
  return { en: duration(milliseconds), zh: `${grouped(Math.max(Math.round(milliseconds / size), 1))} ${unit}` };
}
