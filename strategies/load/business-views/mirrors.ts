// What the business views ask of a mirror.
import type { Config, Mirror } from '../../model.js';
import type { SourceTable } from '../../view-model.js';

const LONGEST_INDEXED_TEXT = 255;

const readingsOf = ({ businessViews }: Config, mirror: string): SourceTable[] =>
  businessViews
    .flatMap(({ kept }) => kept?.dataCentres ?? [])
    .flatMap(({ sources }) => sources.flatMap(({ tables }) => tables))
    .filter(({ strategy }) => strategy === mirror);

export const fieldsReadByViews = (config: Config, mirror: string): string[] =>
  readingsOf(config, mirror).flatMap(({ columns }) => Object.keys(columns));

/** With an index to find the bills that a view adds up together. */
export function withLinkIndexes(config: Config, mirror: Mirror): Mirror {
  const links = readingsOf(config, mirror.name).flatMap(({ linkColumns }) => linkColumns);
  const led = [...mirror.indexes, ...mirror.uniqueKeys].map(([first]) => first);
  const added = mirror.columns.filter(
    ({ name, type, length = 0 }) =>
      links.includes(name) && !led.includes(name) && type !== 'longtext' && length <= LONGEST_INDEXED_TEXT,
  );
  return { ...mirror, indexes: [...mirror.indexes, ...added.map(({ name }) => [name])] };
}
