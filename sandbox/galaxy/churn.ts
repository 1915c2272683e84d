/** Random changes to any bill, with no regard to the books. The company's own are in company/changes.ts. */
import { MATERIALS_ON_BILLS, material } from './base-data.js';
import { formControls } from './controls.js';
import { addSubRows, isDone, isLive } from './details.js';
import { CATALOGUE } from './forms/catalogue.js';
import type { FormId } from './forms/index.js';
import { BALANCES } from './forms/ledger.js';
import { randomQuantity } from './scene.js';
import { holdsBills } from './seed.js';
import type { Bill, Table } from './table.js';
import type { Tenant } from './tenant.js';

/** The changes that move FModifyDate or FApproveDate, so that an incremental query can find them. */
export const DATED_CHANGES = ['create', 'edit', 'editLine', 'addLine', 'removeLine', 'audit'] as const;
export const ALL_CHANGES = [
  ...DATED_CHANGES,
  ...(['submit', 'unaudit', 'void', 'forbid', 'enable', 'delete', 'renameMaterial'] as const),
] as const;
/** `writeBack` and `close` are made only when they are named. */
export type ChangeKind = (typeof ALL_CHANGES)[number] | 'writeBack' | 'close';

export interface ChurnOptions {
  /** Default: those that hold bills, or transfer-out if none does. */
  forms?: readonly FormId[];
  /** Default: all. Name a kind twice to make it twice as likely. When no bill suits any, one is created.
   * An edit of inventory changes a quantity. */
  kinds?: readonly ChangeKind[];
}

export interface Change {
  kind: ChangeKind;
  form: FormId;
  /** The bill's id; for `renameMaterial`, the material's number. */
  id: string;
}

const TRIES = 50;

export function churner(tenant: Tenant): (options?: ChurnOptions) => Change {
  const { random } = tenant;
  let edits = 0;

  /** Makes the change and returns true, if it suits the bill. */
  function change(kind: ChangeKind, table: Table, bill: Bill): boolean {
    const controls = formControls(tenant, table);
    const { id } = bill;
    const lines = table.linesOf(bill, 0);
    const { measure = 'FQty', rows: [fewest] = [0] } = table.form.entries[0] ?? {};
    const status = table.get(bill, 'FDocumentStatus');
    const forbidden = table.get(bill, 'FForbidStatus');
    const noteKey = table.headerKey('FRemarks', 'FDescription', 'FNote', 'FREMARK');
    const edited = (): Record<string, string> => {
      if (noteKey) return { [noteKey]: `第${++edits}次修改` };
      return table.headerKey('FBaseQty') ? { FBaseQty: randomQuantity(random) } : {};
    };
    // A line with serial numbers has as many as its quantity, and a voucher's last line holds the credit.
    const measured = lines.filter(
      (line) =>
        table.slot(measure) &&
        !line.subRows?.some(({ entry }) => table.subEntries[entry]?.serials) &&
        table.get(bill, 'FDC', line) !== -1,
    );
    function audit(): void {
      controls.audit(id);
      // It stays a change that moves a date, also where the tenant shows no date of audit.
      const dateKey = table.headerKey('FApproveDate', 'FAuditDate') ?? '';
      if (tenant.lacks(table, dateKey)) controls.edit(id, {});
    }
    const changes: Partial<Record<ChangeKind, [suits: boolean, make: () => unknown]>> = {
      edit: [true, () => controls.edit(id, edited())],
      editLine: [
        measured.length > 0,
        () => controls.editLine(id, random.pick(measured).id, { [measure]: randomQuantity(random) }),
      ],
      addLine: [table.form.entries.length > 0, () => controls.addLine(id)],
      removeLine: [lines.length > fewest, () => controls.removeLines(id, [random.pick(lines).id])],
      submit: [status !== null && status !== 'B' && status !== 'C', () => controls.submit(id)],
      audit: [status !== null && status !== 'C', audit],
      unaudit: [status === 'C', () => controls.unaudit(id)],
      void: [table.get(bill, 'FCancelStatus') === 'A' || table.get(bill, 'FInvalid') === '0', () => controls.void(id)],
      forbid: [forbidden === 'A', () => controls.forbid(id)],
      enable: [forbidden === 'B', () => controls.enable(id)],
      writeBack: [isLive(table, bill) && !isDone(table, bill), () => controls.writeBack(id)],
      close: [!!table.slot('FCloseDate') && table.get(bill, 'FCloseStatus') === 'A', () => controls.close(id)],
      delete: [true, () => controls.delete(id)],
    };
    const [suits = false, make] = changes[kind] ?? [];
    if (suits) make?.();
    return suits;
  }

  return ({ forms, kinds = ALL_CHANGES } = {}) => {
    const tables =
      forms?.map((id) => tenant.table(id)) ??
      tenant.tables.filter(({ bills, form }) => bills.length > 0 && ![...CATALOGUE, BALANCES].includes(form));
    const table = tables.length > 0 ? random.pick(tables) : tenant.table('STK_TRANSFEROUT');
    const form = table.form.id;
    for (let tries = 0; tries < TRIES && table.bills.length > 0; tries++) {
      const kind = random.pick(kinds);
      if (kind === 'create') break;
      if (kind === 'renameMaterial') {
        const { id, fname } = material(random.between(0, MATERIALS_ON_BILLS - 1), 0);
        const number = tenant.attribute('material', id, 'fnumber') as string;
        tenant.rename('material', number, 'fname', `${fname}第${++edits}版`);
        return { kind, form: 'BD_MATERIAL', id: number };
      }
      const bill = random.pick(table.bills);
      if (change(kind, table, bill)) return { kind, form, id: String(bill.id) };
    }
    const [first] = table.form.entries;
    const lines = first ? random.between(...(first.rows ?? [1, 5])) : 0;
    const status = random.pick(holdsBills(table) ? (['Z', 'A', 'B', 'C'] as const) : (['A', 'C'] as const));
    const { id } = formControls(tenant, table).create({ status, lines });
    addSubRows(tenant, table, table.find(table.toId(id)) as Bill);
    return { kind: 'create', form, id };
  };
}
