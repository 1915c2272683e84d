// What is known of a form: the tenant's own description, or else as much as its built-in has.
import { builtInOf } from '../../../strategies/built-ins.js';
import { loadStrategies } from '../../../strategies/load/strategies.js';
import type { Column, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { diagnose, isRefusal, type Diagnosis } from '../../sources/galaxy/diagnose.js';
import { fieldBehind, type FormMetadata } from '../../sources/galaxy/metadata.js';

export interface KnownForm {
  id: string;
  metadata?: FormMetadata;
  builtIn?: Mirror;
  /** Why the tenant, which did answer, does not describe it. */
  refusal?: string;
}

export interface Tenant {
  form(id: string): Promise<KnownForm>;
  /** Undefined if the tenant cannot be asked. */
  diagnose(form: string, fields: string[], conditions: string[]): Promise<Diagnosis | undefined>;
  /** Once it has failed, it is not asked again. */
  fault?: Fault;
}

export function askTenant(client?: GalaxyClient): Tenant {
  async function ask<T>(call: (client: GalaxyClient) => Promise<T>): Promise<T | Fault | undefined> {
    if (!client || tenant.fault) return undefined;
    const answer = await orFault(call(client));
    if (answer instanceof Fault && !isRefusal(answer)) tenant.fault = answer;
    return tenant.fault ? undefined : answer;
  }
  const tenant: Tenant = {
    async form(id) {
      const answer = await ask((galaxy) => galaxy.metadata(id));
      const known = { id, builtIn: builtInMirror(id) };
      return answer instanceof Fault ? { ...known, refusal: answer.message } : { ...known, metadata: answer };
    },
    async diagnose(form, fields, conditions) {
      const answer = await ask((galaxy) => diagnose(galaxy, { form, fields, conditions }));
      return answer instanceof Fault ? undefined : answer;
    },
  };
  return tenant;
}

function builtInMirror(form: string): Mirror | undefined {
  const use = builtInOf(form)?.name;
  if (!use) return undefined;
  const connections = new Map([['erp', { type: 'galaxy' as const }]]);
  const mirror = loadStrategies({ [use]: { use, from: 'erp' } }, connections, new Map(), () => {}).strategies[use];
  return mirror?.kind === 'mirror' && mirror.source.type === 'galaxy' ? mirror : undefined;
}

export const builtInColumn = ({ builtIn }: KnownForm, field: string): Column | undefined =>
  builtIn?.columns.find(({ from }) => sameName(from, field));

/** The type of a field's value, where it is known. */
export function typeOf(form: KnownForm, field: string): Column['type'] | undefined {
  const own = form.metadata && fieldBehind(form.metadata, field);
  const type = own && sameName(own.key, field) ? own.type : builtInColumn(form, field)?.type;
  // Kingdee's dates may hold a time of day.
  if (type) return type === 'date' ? 'datetime' : type;
  return /\.F(Number|Name|DataValue)$/i.test(field) ? 'text' : undefined;
}

/** The field that a column is named after: by its key with `_` for `.`, or by a label that only it has. */
export function fieldNamed(form: KnownForm, name: string): string | undefined {
  const { metadata, builtIn } = form;
  const keys = metadata?.fields.map(({ key }) => key) ?? builtIn?.columns.map(({ from }) => from) ?? [];
  const exact = keys.find((key) => sameName(key.replaceAll('.', '_'), name.replaceAll('.', '_')));
  if (exact) return exact;
  const reference = metadata?.fields.findLast(
    ({ key, nameKey }) => nameKey && sameName(name.slice(0, key.length + 2), `${key.replaceAll('.', '_')}_F`),
  );
  if (reference) return reference.key + name.slice(reference.key.length).replace(/_(?=F)/gi, '.');
  // A reference's label could stand for its id, its code or its name.
  const labelled = metadata?.fields.filter(({ label }) => label === name) ?? [];
  return labelled.length === 1 && !labelled[0]!.nameKey ? labelled[0]!.key : undefined;
}

/** The field behind a name such as `CreateOrgId_Id`, as a whole bill has them. Only the tenant can say. */
export function fieldOfProperty({ metadata }: KnownForm, name: string): string | undefined {
  if (!metadata || sameName(name, 'Id')) return metadata?.primaryKey;
  const found = metadata.fields.flatMap(({ key, property, nameKey }) => {
    const endings = nameKey ? { _Id: '', _Number: '.FNumber', _Name: `.${nameKey}` } : { '': '' };
    const matching = Object.entries(endings).filter(([ending]) => property && sameName(property + ending, name));
    return matching.map(([, ending]) => key + ending);
  });
  return found.length === 1 ? found[0] : undefined;
}
