// Finds the forms that move stock or money, have bills, and are read by no built-in.
import { builtInOf } from '../../../strategies/built-ins.js';
import { ignoring } from '../../sources/faults.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { isRefusal } from '../../sources/galaxy/diagnose.js';
import { searchForms, type ListedForm } from '../../sources/galaxy/form-list.js';
import type { FormMetadata } from '../../sources/galaxy/metadata.js';
import { countBills, type Bills } from './holdings.js';
import type { ServerTraits } from './server.js';

export interface OtherForm extends Bills, Pick<ListedForm, 'form' | 'name'> {
  moves: ('stock' | 'money')[];
}

export interface Candidates {
  forms: ListedForm[];
  /** How many more there are. */
  leftOut: number;
}

/** A tenant lists some 10,000 forms, and each one that is looked at costs a large reply. */
const MOST_LOOKED_AT = 600;
const MODULES = /销售|采购|库存|存货|应收|应付|出纳|资金|生产|委外|受托|寄售|零售|资产|费用|报销|发票/;
/** Kingdee's own ids begin with the two or three letters of their module. */
const STANDARD_ID = /^[A-Z]{2,3}_/i;

/** The tenant's own bills, and those of the modules that have stock or money. Undefined if Kingdee lists no forms. */
export async function listCandidates(client: GalaxyClient): Promise<Candidates | undefined> {
  const listed = await searchForms(client, []).catch(ignoring(isRefusal));
  const bills = listed?.filter(({ kind }) => kind === 'bill');
  if (!bills?.length) return undefined;
  const known = new Set(bills.filter(({ form }) => builtInOf(form)).map(({ module }) => module));
  const others = bills.filter(({ form }) => !builtInOf(form));
  const forms = [
    ...others.filter(({ form }) => !STANDARD_ID.test(form)),
    ...others.filter(({ form, module }) => STANDARD_ID.test(form) && (known.has(module) || MODULES.test(module))),
  ];
  return { forms: forms.slice(0, MOST_LOOKED_AT), leftOut: Math.max(forms.length - MOST_LOOKED_AT, 0) };
}

/** The metadata does not say what a bill does, so this goes by what it names. */
function movesOf({ fields }: FormMetadata): OtherForm['moves'] {
  const refersTo = (form: RegExp): boolean => fields.some(({ reference = '' }) => form.test(reference));
  const hasNumber = (key: RegExp, label: RegExp): boolean =>
    fields.some((field) => field.type === 'decimal' && (key.test(field.key) || label.test(field.label)));
  return [
    ...(refersTo(/^BD_STOCK$/i) && hasNumber(/qty/i, /数量/) ? (['stock'] as const) : []),
    ...(refersTo(/^BD_Currency$/i) && hasNumber(/amount/i, /金额/) ? (['money'] as const) : []),
  ];
}

export async function lookAtForm(
  client: GalaxyClient,
  traits: ServerTraits,
  { form, name }: ListedForm,
): Promise<OtherForm | undefined> {
  const metadata = await client.metadata(form).catch(ignoring(isRefusal));
  const moves = metadata?.primaryKey ? movesOf(metadata) : [];
  if (!metadata || moves.length === 0) return undefined;
  const query = { form, billKey: metadata.primaryKey, conditions: [] };
  const bills = await countBills(client, traits, query).catch(ignoring(isRefusal));
  return bills?.bills ? { form, name, moves, ...bills } : undefined;
}
