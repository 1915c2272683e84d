import { draftStrategy } from '../../activities/admin/check/draft.js';
import { describeForm } from '../../activities/admin/check/find-form.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { oneLine } from '../../activities/contract/words.js';
import type { FormMetadata } from '../../activities/sources/galaxy/metadata.js';
import { builtInOf } from '../../strategies/built-ins.js';
import type { Invocation } from '../invocation.js';
import { table } from '../table.js';
import { chooseConnection } from './forms.js';

interface Options {
  from?: string;
  strategy?: boolean;
  entry?: string;
  json?: boolean;
}

export function fieldsCommand(
  invocation: Invocation,
  form: string,
  { from, strategy, entry, json }: Options,
): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config();
  const connection = chooseConnection(config, from);
  return withLocalSystems(config, async (systems) => {
    const client = systems.galaxy(connection);
    const metadata = await describeForm(client, form);
    if (json) terminal.json(metadata);
    else terminal.print(strategy ? await draftStrategy(client, metadata, entry) : describe(metadata));
  });
}

function describe({ form, label, entities, fields }: FormMetadata): string {
  if (fields.length === 0) {
    const builtIn = builtInOf(form);
    const advice = builtIn ? `Its built-in lists some: kdflow built-ins ${builtIn.name}` : '';
    return `${oneLine(`${form} (${label})`)}\nKingdee describes no fields of it, as it may for a report.\n${advice}`.trim();
  }
  const parts = entities.map((entity) => {
    const rows = fields
      .filter((field) => field.entity === entity.key)
      .map(({ key, label, type, reference, nameKey }) => [
        key,
        label,
        type,
        reference ?? '',
        nameKey ? `.${nameKey}` : '',
      ]);
    const heading = oneLine(
      `${entity.key} (${entity.label}), ${entity.kind}${entity.parent ? ` of ${entity.parent}` : ''}`,
    );
    return `${heading}\n${table(['Key', 'Label', 'Type', 'Refers to', 'Its name'], rows, '  ')}`;
  });
  return [
    oneLine(`${form} (${label})`),
    ...parts,
    [
      'A reference gives an internal id. Add .FNumber for its code, or what is under',
      '"Its name" for its name.',
      ...(fields.some(({ container }) => container)
        ? ['Keys with a dot are flex fields, which differ on each tenant.']
        : []),
      `For a strategy to paste: kdflow fields ${oneLine(form)} --strategy`,
      ...(entities.some(({ parent }) => parent)
        ? ['For a table of a sub-entry or of links, add --entry and its key.']
        : []),
    ].join('\n'),
  ].join('\n\n');
}
