/** Tenants differ: versions, modules and customisation all take fields away. */
import { CATALOGUE } from './forms/catalogue.js';
import { Random } from './random.js';
import type { Table } from './table.js';
import type { Tenant } from './tenant.js';

function optionalKeys({ form, modifyKey, subEntries }: Table): string[] {
  const parts = [...form.entries, ...subEntries.filter(({ link }) => !link)];
  const keys = [...form.header, ...parts.flatMap(({ fields }) => fields)].map(({ key }) => key);
  const among = (list: (string | undefined)[], key: string): boolean =>
    list.some((listed) => listed?.toLowerCase() === key.toLowerCase());
  return keys.filter((key) => (form.optional ? among(form.optional, key) : !among([form.numberKey, modifyKey], key)));
}

/** Hides this share of each form's optional fields, and returns their keys by form. */
export function lackFields(tenant: Tenant, share: number, seed: number): Record<string, string[]> {
  const random = new Random(seed);
  const lacking: Record<string, string[]> = {};
  for (const table of tenant.tables.filter(({ form }) => !CATALOGUE.includes(form))) {
    const optional = optionalKeys(table);
    const keys = random.shuffled(optional).slice(0, Math.round(optional.length * share));
    table.hidden.clear();
    for (const key of keys) table.hidden.add(key.toLowerCase());
    lacking[table.form.id] ??= keys;
  }
  return lacking;
}
