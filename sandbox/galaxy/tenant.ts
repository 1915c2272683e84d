/** Everything that one simulated account set holds: its forms, its base data and its clock. */
import { Info } from 'luxon';
import { CARTON, hasTextId, recordsOf, type BaseKind, type BaseRecord } from './base-data.js';
import type { Form } from './fields.js';
import { FORMS } from './forms/index.js';
import { Random } from './random.js';
import { Table } from './table.js';
import { Refusal, type GalaxySettings } from './types.js';
import type { Cell } from './values.js';

export class Tenant {
  readonly tables: Table[];
  readonly materials: Table;
  readonly random: Random;
  /** Apart from `random`, so that the data does not depend on how often it is queried. */
  readonly scrambler: Random;
  /** For sub-rows, links and write-backs, so that a form's lines do not depend on what hangs under them. */
  readonly details: Random;
  private readonly byId = new Map<string, Table>();
  private readonly listings = new Map<BaseKind, Table>();
  private readonly base = new Map<BaseKind, Map<Cell, BaseRecord>>();

  constructor(
    readonly settings: GalaxySettings,
    seed: number,
    moreForms: Form[],
  ) {
    // The first with an id is the one that is found, so a described form takes the place of a built-in one.
    this.tables = [...moreForms, ...FORMS].map((form) => new Table(form));
    for (const table of this.tables.toReversed()) this.byId.set(table.form.id.toLowerCase(), table);
    this.materials = this.table('BD_MATERIAL');
    this.listings.set('material', this.materials);
    for (const table of this.tables) if (table.form.lists) this.listings.set(table.form.lists.base, table);
    this.records('unit').set(CARTON.id, { ...CARTON });
    this.details = new Random(seed ^ 0x5bd1e995);
    this.random = new Random(seed);
    this.scrambler = new Random(~seed);
  }

  /** The server's time, in epoch milliseconds. */
  instant(): number {
    return this.settings.clockStoppedAt ?? Date.now() + this.settings.clockOffsetMs;
  }

  /** What the server's wall clock shows at an instant. */
  wallClock(instant = this.instant()): number {
    return instant + Info.normalizeZone(this.settings.timeZone).offset(instant) * 60_000;
  }

  table(formId: string): Table {
    const table = this.byId.get(formId.toLowerCase());
    if (!table && this.listedName(formId) !== undefined) throw new Refusal(6, '数据库执行异常');
    if (!table) throw new Refusal(4, `标识为“${formId}”的业务对象不存在，或者被删除。`);
    return table;
  }

  /** The name of a form in BOS_ObjectType, which lists more than are simulated. */
  listedName(formId: string): Cell | undefined {
    const listing = this.table('BOS_ObjectType');
    const listed = listing.find(formId);
    return listed && listing.get(listed, 'FName');
  }

  /** Whether queries and metadata deny that the form has this key. */
  lacks(table: Table, key: string): boolean {
    if (isAmong(table.hidden, key)) return true;
    if (this.settings.unknownKeys === 'accepted') return false;
    return /_Link_FLinkId$/i.test(key) || !!table.slot(key.split('.')[0] ?? '')?.field.unknown;
  }

  records(kind: BaseKind): Map<Cell, BaseRecord> {
    let records = this.base.get(kind);
    if (!records) this.base.set(kind, (records = new Map(recordsOf(kind).map((r) => [r.id, { ...r }]))));
    return records;
  }

  /** Follows a reference. The records on bills resolve even while their own form is left empty. */
  attribute(kind: BaseKind, id: Cell, attribute: string): Cell {
    const listing = this.listings.get(kind);
    const listed = (typeof id === 'number' || typeof id === 'bigint') && listing?.find(id);
    return listing && listed ? listing.get(listed, attribute) : (this.records(kind).get(id)?.[attribute] ?? null);
  }

  /** The id of the first record with this number, which is added if there is none. */
  idOf(kind: BaseKind, number: string): Cell {
    const records = this.records(kind);
    const found = this.listed(kind, number)[0] ?? [...records.values()].find((record) => record.fnumber === number);
    if (found) return found.id;
    const id = hasTextId(kind) ? records.size.toString(16).padStart(32, 'f') : 90_000 + records.size;
    records.set(id, { id, fnumber: number, fname: number, fdatavalue: number });
    return id;
  }

  /** The id of a new set of a flex field's values: the set `id`, with one dimension changed. */
  withDimension(kind: BaseKind, id: Cell, dimension: string, value: Cell): Cell {
    const sets = this.records(kind);
    const made = { fnumber: '', fname: '', ...sets.get(id), [dimension]: value, id: 190_000 + sets.size };
    sets.set(made.id, made);
    return made.id;
  }

  /** Gives every organisation's copy of a record another name or number. The bills that refer to it are untouched. */
  rename(kind: BaseKind, number: string, key: 'fname' | 'fnumber', text: string): void {
    const records = [...this.records(kind).values()].filter((record) => record.fnumber === number);
    const listed = this.listed(kind, number);
    if (records.length + listed.length === 0) throw new Error(`No ${kind} has the number ${number}`);
    for (const record of records) record[key] = text;
    const listing = this.listings.get(kind);
    if (!listing) return;
    const { renameMovesDates: moves } = this.settings;
    for (const copy of listed) {
      listing.set(copy, key, text);
      const isOriginal = (listing.get(copy, 'FMasterId') ?? copy.id) === copy.id;
      if (moves === 'none' || (moves === 'original' && !isOriginal)) continue;
      // It is un-audited, saved and audited again.
      for (const date of ['FModifyDate', 'FApproveDate', 'FAuditDate']) {
        if (listing.get(copy, date) !== null) listing.set(copy, date, this.wallClock());
      }
    }
  }

  /** Takes the lines that name this warehouse out of the user's sight, in every form. */
  hideWarehouse(number: string): void {
    const value = String(Number(this.idOf('stock', number)));
    for (const table of this.tables) {
      const fields = [...table.fields.shared, ...table.fields.line].flatMap(({ key, base }) =>
        base === 'stock' ? key : [],
      );
      if (fields.length > 0) table.hiddenBills = { fields, value };
    }
  }

  private listed(kind: BaseKind, number: string): Table['bills'] {
    const listing = this.listings.get(kind);
    return listing?.bills.filter((copy) => listing.get(copy, 'FNumber') === number) ?? [];
  }
}

/** A reference, or a dimension, stands for the keys that follow it too. */
export function isAmong(keys: Set<string>, key: string): boolean {
  const parts = key.toLowerCase().split('.');
  return parts.some((_, index) => keys.has(parts.slice(0, index + 1).join('.')));
}
