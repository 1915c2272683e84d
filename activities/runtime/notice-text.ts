// A notice in words: in the config's language, and within a chat robot's limits.
import type { Config } from '../../strategies/model.js';
import { frame } from '../contract/catalogue/notices.js';
import type { Notice } from '../contract/notices.js';
import { showZonedTime, zoneOf } from '../contract/times.js';
import { excerpt, withoutControls } from '../contract/words.js';
import { withoutSecrets } from './secrets.js';

export type Voice = Pick<Config, 'language' | 'console' | 'temporal' | 'secrets' | 'connections' | 'strategies'>;

const LONGEST_PART = 1000;
/** WeCom's limit, which is the lowest. */
const MOST_BYTES = 2048;

const asOneLine = (text: string, { secrets }: Voice): string =>
  excerpt(withoutControls(withoutSecrets(text, secrets).replace(/\s+/g, ' ').trim()), LONGEST_PART)!;

export function linkOf({ console: site, language }: Voice, { path, strategies }: Notice): string | undefined {
  if (!site?.url) return undefined;
  const page = path ?? (strategies.length === 1 ? `/strategies/${strategies[0]}` : '/');
  const url = new URL(site.url + page);
  url.searchParams.set('lang', language);
  return url.href;
}

/** What happened, then a labelled line for each of the rest. */
export function linesOf(voice: Voice, { what, means, remedy, detail }: Notice): string[] {
  const { language } = voice;
  const parts = [
    ['', what[language]],
    [frame.means[language], means[language]],
    [frame.remedy[language], remedy?.[language]],
    [frame.detail[language], detail],
  ];
  return parts.flatMap(([label, text = '']) => {
    const said = asOneLine(text, voice);
    return said ? label + said : [];
  });
}

/** For a chat robot. If it is too long, it is cut from the detail backwards, and keeps its link. */
export function chatText(voice: Voice, notice: Notice): string {
  const { language, temporal } = voice;
  const { event, strategies, at } = notice;
  const subject = [temporal.taskQueue, ...strategies.slice(0, 1)].join('-');
  const headline = frame.headline(event, subject, strategies.length - 1)[language];
  const zone = zoneOf(
    voice,
    strategies.flatMap((name) => voice.strategies[name] ?? []),
  );
  const foot = ['', frame.time[language] + showZonedTime(at, zone), linkOf(voice, notice) ?? []].flat().join('\n');
  // Text messages render no Markdown, but do act on <at> tags and @all.
  const body = [headline, ...linesOf(voice, notice)].join('\n').replaceAll('<', '＜').replaceAll('@', '＠');
  const room = Math.max(MOST_BYTES - Buffer.byteLength(`…${foot}`), 0);
  const { read } = new TextEncoder().encodeInto(body, new Uint8Array(room));
  return (read < body.length ? `${body.slice(0, read)}…` : body) + foot;
}
