// Which tables and views a SELECT reads, and so which strategies a business view depends on.
import type { Config } from '../../model.js';
import { sameName } from '../../problems.js';
import { withoutTexts } from '../../schema/conditions.js';
import type { BusinessView, KeptView } from '../../view-model.js';

const NAME = '`[^`]+`|[\\p{L}\\p{N}_$]+';
/** In a list of tables, what may follow one that has no alias. */
const NO_ALIAS = 'WHERE|ON|USING|JOIN|LEFT|RIGHT|INNER|CROSS|NATURAL|STRAIGHT_JOIN|GROUP|HAVING|ORDER|LIMIT|UNION';
const ALIAS = `\\s+(?:AS\\s+)?(?!(?:${NO_ALIAS})\\b)(?:${NAME})`;
const TABLE = new RegExp(`(${NAME})(${ALIAS})?`, 'giu');
const TABLES = new RegExp(`(?<=\\b(?:FROM|JOIN)\\s+)${TABLE.source}(?:\\s*,\\s*${TABLE.source})*`, 'giu');

interface Mention {
  name: string;
  start: number;
  end: number;
  hasAlias: boolean;
}

export function mentionsIn(select: string): Mention[] {
  return [...withoutTexts(select).matchAll(TABLES)].flatMap((list) =>
    [...list[0].matchAll(TABLE)].map(({ 1: written, 2: alias, index }) => ({
      name: written!.replaceAll('`', ''),
      start: list.index + index,
      end: list.index + index + written!.length,
      hasAlias: alias !== undefined,
    })),
  );
}

export const namesRead = (select: string): string[] => mentionsIn(select).map(({ name }) => name);

export const strategiesOf = ({ dataCentres }: KeptView): string[] => [
  ...new Set(
    dataCentres.flatMap(({ sources }) => sources.flatMap(({ tables }) => tables.map(({ strategy }) => strategy))),
  ),
];

type Readable = Pick<Config, 'strategies' | 'joinedViews' | 'businessViews'>;

interface Reading {
  shipped: BusinessView[];
  /** Those whose tables it reads without a shipped view between. */
  mirrors: string[];
}

/** What one of the user's views reads, also through others. */
export function readingOf(config: Readable, view: BusinessView, seen = new Set([view])): Reading {
  if (view.file) return { shipped: [view], mirrors: [] };
  const read = namesRead(view.select);
  const isRead = (name: string): boolean => read.some((other) => sameName(other, name));
  const views = config.businessViews.filter(
    (other) => isRead(other.name) && !other.unmade.length && !seen.has(other) && seen.add(other),
  );
  const deeper = views.map((other) => readingOf(config, other, seen));
  const mirrors = Object.values(config.strategies).filter(
    (one) => one.kind === 'mirror' && [one.table, ...Object.keys(one.views)].some(isRead),
  );
  return {
    shipped: deeper.flatMap(({ shipped }) => shipped),
    mirrors: [
      ...mirrors.map(({ name }) => name),
      ...config.joinedViews.filter(({ name }) => isRead(name)).flatMap(({ strategies }) => strategies),
      ...deeper.flatMap((one) => one.mirrors),
    ],
  };
}

export function strategiesRead(config: Readable, view: BusinessView): string[] {
  const { shipped, mirrors } = readingOf(config, view);
  return [...new Set([...shipped.flatMap(({ kept }) => (kept ? strategiesOf(kept) : [])), ...mirrors])];
}
