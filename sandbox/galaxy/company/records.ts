/** The company's base data: the records that its bills refer to, and some that they do not. */
import { material, MATERIALS_ON_BILLS, recordsOf } from '../base-data.js';
import { formControls, type FormControls } from '../controls.js';
import { idAt } from '../fields.js';
import { DAY, formatStamp } from '../values.js';
import type { Party } from './model.js';
import type { State } from './state.js';
import { CONSUMABLE, KIT, ORG, orgOf, SERVICE, YUAN } from './structure.js';

const ORGS = Object.values(ORG);
/** It is forbidden, and nothing is posted to it. */
export const FORBIDDEN_ACCOUNT = '1901';

/** None has fewer records than the bills refer to. */
function sizes(orders: number): Record<string, number> {
  const atLeast = (fewest: number, share: number): number => Math.max(fewest, Math.ceil(orders * share));
  return {
    BD_MATERIAL: atLeast(MATERIALS_ON_BILLS * ORGS.length, 2),
    BD_Customer: atLeast(recordsOf('customer').length, 0.25),
    BD_Supplier: atLeast(recordsOf('supplier').length, 0.15),
    BD_Empinfo: atLeast(recordsOf('employee').length, 0.2),
    ENG_BOM: atLeast(MATERIALS_ON_BILLS, 0.3),
    BD_STOCK: recordsOf('stock').length + 2,
    BD_Department: recordsOf('department').length + 3,
    SEC_User: recordsOf('user').length + 4,
    ORG_Organizations: ORGS.length,
    BD_Currency: recordsOf('currency').length,
    BD_Account: recordsOf('account').length,
    BD_AccountBook: recordsOf('book').length,
  };
}

const NAMES: Record<number, string> = { [SERVICE]: '运输服务', [CONSUMABLE]: '办公耗材', [KIT]: '五金工具套装' };

export function addRecords(state: State): void {
  const { tenant } = state;
  const form = (id: string): FormControls => formControls(tenant, tenant.table(id));
  const stamp = formatStamp(state.now);
  const toDaysAgo = (tenant.wallClock() - state.now) / DAY + 1;
  for (const [id, bills] of Object.entries(sizes(state.options.orders))) {
    form(id).seed({ bills, fromDaysAgo: toDaysAgo + 90, toDaysAgo });
  }

  const materials = form('BD_MATERIAL');
  for (let index = 0; index < MATERIALS_ON_BILLS; index++) {
    for (const { id, fname } of ORGS.map((org) => material(index, org))) {
      materials.edit(id, { FName: NAMES[index] ?? fname }, stamp);
      materials.audit(id, stamp);
      materials.enable(id);
    }
  }
  for (const [warehouse, { id }] of recordsOf('stock').entries()) {
    const org = idAt('org', orgOf({ warehouse }));
    form('BD_STOCK').edit(id, { FCreateOrgId: org, FUseOrgId: org }, null);
  }
  for (const id of form('BD_Account').find({ FNumber: FORBIDDEN_ACCOUNT })) form('BD_Account').forbid(id, stamp);

  /** Allocates the record to every other organisation. */
  function party(kind: Party['kind'], id: number, currency: number, internal: boolean): Party {
    const header = {
      FMasterId: id,
      FNumber: tenant.attribute(kind, id, 'fnumber'),
      FName: tenant.attribute(kind, id, 'fname'),
    };
    const copy = (org: number): string =>
      form(FORMS[kind]).create({ status: 'C', stamp, lines: 0, header: { ...header, FUseOrgId: idAt('org', org) } }).id;
    return { kind, ids: ORGS.map((org) => (org ? Number(copy(org)) : id)), currency, internal };
  }
  function parties(kind: Party['kind'], otherOrg: number): Party[] {
    const outside = recordsOf(kind).map(({ id, currency }) => party(kind, Number(id), Number(currency), false));
    const [number, FName] = ['fnumber', 'fname'].map(
      (key) => tenant.attribute('org', idAt('org', otherOrg), key) as string,
    );
    const { id } = form(FORMS[kind]).create({
      status: 'C',
      stamp,
      lines: 0,
      header: { FNumber: `ORG${number}`, FName: FName ?? '' },
    });
    return [...outside, party(kind, Number(id), YUAN, true)];
  }
  state.parties.sales = parties('customer', ORG.hongKong);
  state.parties.purchases = parties('supplier', ORG.headOffice);
}

const FORMS = { customer: 'BD_Customer', supplier: 'BD_Supplier' };
