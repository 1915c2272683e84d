// Who last changed a bill, and who audited it.
import type { WallTime } from '../../contract/ranges.js';
import type { Cells } from '../store.js';

export type People = Partial<Record<keyof typeof FIELDS, { name: string; at?: WallTime }>>;

/** Forms differ in what they call these. The last of each list is Cosmic's. */
const FIELDS = {
  changedBy: { names: ['FModifierId.FName', 'modifier_name'], dates: ['FModifyDate', 'modifytime'] },
  auditedBy: {
    names: ['FApproverId.FName', 'FAuditorId.FName', 'FCheckerId.FName', 'auditor_name'],
    dates: ['FApproveDate', 'FAuditDate', 'auditdate'],
  },
};

/** `line` is by field. `ask` gets a field that the strategy does not read, and gives undefined if the form lacks it. */
export async function findPeople(line: Cells, ask?: (field: string) => Promise<string | undefined>): Promise<People> {
  const byField = new Map(Object.entries(line).map(([field, value]) => [field.toLowerCase(), value?.trim() ?? '']));
  const firstOf = (fields: string[]): string | undefined =>
    fields.map((field) => byField.get(field.toLowerCase())).find((value) => value !== undefined);

  const people: People = {};
  for (const role of ['changedBy', 'auditedBy'] as const) {
    const { names, dates } = FIELDS[role];
    let name = firstOf(names);
    for (const field of names.slice(0, -1)) name ??= (await ask?.(field))?.trim();
    if (name) people[role] = { name, at: firstOf(dates)?.replace('T', ' ').slice(0, 19) || undefined };
  }
  return people;
}
