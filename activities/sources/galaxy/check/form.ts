// Tries a Galaxy form, its field keys and its filter on the tenant.
import type { FormQuery, Mirror } from '../../../../strategies/model.js';
import { plural } from '../../../contract/words.js';
import { Fault } from '../../../runtime/fault.js';
import { notice, ok, orFault, problem, type Finding, type Findings } from '../../../runtime/findings.js';
import type { SourceVerdict } from '../../adapter.js';
import type { GalaxyClient } from '../client.js';
import { diagnose, diagnosisFault } from '../diagnose.js';
import { fieldBehind, type FormField, type FormMetadata } from '../metadata.js';
import { checkColumns, checkKeys } from './columns.js';
import { adviceOn, adviceOnLabel, adviceOnSetting, unknownKeysIn } from './field-keys.js';

type Query = Pick<FormQuery, 'form' | 'fields' | 'conditions' | 'optionalFields'>;

export async function* checkForm(client: GalaxyClient, query: Query, mirror?: Mirror): Findings<SourceVerdict> {
  const { form, fields, conditions, optionalFields } = query;
  const { badFields, refused } = await diagnose(client, query);
  const inFull = refused && { ...refused, fault: new Fault(refused.fault.kind, refused.fault.wholeMessage) };
  const refusal = refused && diagnosisFault(client, form, { badFields: [], refused: inFull }).message;
  if (refusal && refused.part === 'form') {
    yield problem(refusal);
    return { readable: false, absentFields: [] };
  }

  const described = await orFault(client.metadata(form));
  const metadata = described instanceof Fault ? undefined : described;
  if (described instanceof Fault) yield notice(`Labels and types of ${form} were not checked. ${described.message}`);

  const absentFields = badFields.filter((field) => optionalFields.includes(field));
  const wrong = badFields.filter((field) => !absentFields.includes(field));
  for (const field of wrong) {
    const columns = mirror?.columns.filter(({ from }) => from === field).map(({ name }) => name) ?? [];
    const where = columns.length > 0 ? ` (column ${columns.join(', ')})` : '';
    const advice = metadata
      ? ((mirror && adviceOnSetting(metadata, mirror.source, field)) ?? adviceOn(metadata, field, mirror))
      : '';
    yield problem(`${form} has no field ${field}${where} to query. ${advice}`.trim());
  }
  if (refusal) yield problem([refusal, ...(metadata ? filterAdvice(metadata, conditions) : [])].join(' '));

  const readable = wrong.length === 0 && !refused;
  if (readable) {
    const filter = conditions.length > 0 ? `, and the filter ${conditions.join(' and ')}` : '';
    const name = metadata?.label ? `${form} (${metadata.label})` : form;
    yield ok(`${name} accepts ${plural(fields.length - absentFields.length, 'field key')}${filter}.`);
  }
  if (absentFields.length > 0) {
    yield notice(`The tenant lacks these optional fields, so their columns stay empty: ${absentFields.join(', ')}.`);
  }
  if (metadata) {
    const advice = absentFields.flatMap((field) => (mirror && adviceOnLabel(metadata, mirror, field)) ?? []);
    yield* [...new Set(advice)].map(notice);
    const good = fields.filter((field) => !badFields.includes(field));
    yield* describeExtensions(metadata, good);
    if (mirror) yield* [...checkKeys(metadata, mirror, good), ...checkColumns(metadata, mirror, good)];
  }
  return { readable, absentFields };
}

function filterAdvice(metadata: FormMetadata, conditions: string[]): string[] {
  return unknownKeysIn(metadata, conditions).map((key) => `The form has no ${key}. ${adviceOn(metadata, key)}`);
}

/** The same key of an extension or a flex field means different things on different tenants. */
export const isCustom = ({ key, container }: FormField): boolean => container !== undefined || /^F_/i.test(key);

function describeExtensions(metadata: FormMetadata, fields: string[]): Finding[] {
  const read = new Set(fields.flatMap((key) => fieldBehind(metadata, key) ?? []));
  return [...read]
    .filter(isCustom)
    .map(({ key, label, container }) =>
      ok(`The ${container ? 'flex' : 'extension'} field ${key} is "${label}" on this tenant.`),
    );
}
