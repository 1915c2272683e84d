/**
 * A simulator of Kingdee Cloud Galaxy's WebAPI, on a real socket.
 *
 *     const galaxy = await startGalaxy({ data: { STK_TRANSFEROUT: { bills: 100 } }, pageCap: 50 });
 *     const out = galaxy.form('STK_TRANSFEROUT');
 *     const bill = out.create({ header: { FNOTE: '急' }, lines: [{ FQty: '12345678901234.567891' }] });
 *     out.audit(bill.id);
 *     galaxy.plant({ kind: 'badGateway' }, { after: 1, times: 2 });
 *     const expected = galaxy.rows('STK_TRANSFEROUT', ['FSTKTRSOUTENTRY_FEntryID', 'FMaterialID.FName', 'FQty']);
 *     await galaxy.stop();
 *
 * Settings, faults and the call log are described in types.ts, the controls of a form in controls.ts, and the
 * field keys in forms/. company/index.ts describes the company whose books agree.
 */
import { Faults, listen, Stats, type FaultScope, type ListenOptions, type PlantedFault } from '../http.js';
import { Gate } from './auth.js';
import type { BaseKind } from './base-data.js';
import { fillCatalogue } from './catalogue.js';
import { churner, type Change, type ChurnOptions } from './churn.js';
import { openCompany, type Company } from './company/index.js';
import { State, type CompanyOptions } from './company/state.js';
import { formControls, type FormControls } from './controls.js';
import { describedForm } from './described-form.js';
import { BUSINESS_FORMS, type FormId } from './forms/index.js';
import { lackFields } from './lacking.js';
import { plainRows, type PlainRow } from './query.js';
import { createReports, type Reports } from './reports/index.js';
import type { SeedOptions } from './seed.js';
import { handler } from './server.js';
import { Tenant } from './tenant.js';
import { DEFAULT_CREDENTIALS, DEFAULT_SETTINGS } from './types.js';
import type { GalaxyCall, GalaxyCredentials, GalaxyFault, GalaxySettings } from './types.js';
import { formatStamp } from './values.js';

export { ALL_CHANGES, DATED_CHANGES, type Change, type ChangeKind, type ChurnOptions } from './churn.js';
export { ALL_TRADE, DATED_TRADE, type TradeKind } from './company/changes.js';
export type { Company } from './company/index.js';
export type { BillIds, FormControls, NewBill, SourceLine, Values } from './controls.js';
export type { FormId } from './forms/index.js';
export type { PlainRow } from './query.js';
export type { SeedOptions } from './seed.js';
export type { GalaxyCall, GalaxyCredentials, GalaxyFault, GalaxySettings } from './types.js';
export { raw, type PlainValue } from './values.js';

/** Every form of business data. BOS_ObjectType and BOS_SubSystem, which list them, are always filled. */
export const FORM_IDS: FormId[] = BUSINESS_FORMS.map(({ id }) => id);

export interface GalaxyOptions extends ListenOptions, Partial<GalaxySettings> {
  /** More forms, each as the parsed reply of QueryBusinessInfo. */
  forms?: unknown[];
  /** Fills every form and report with a company whose books agree. */
  company?: CompanyOptions;
  /** Loose bills, which are in no books and can be had by the million. With no company, the other forms are empty. */
  data?: Partial<Record<FormId, SeedOptions>>;
  /** Seeds the data, the churn and the scrambling. Default 1. */
  seed?: number;
  /** Makes each form lack this share of its optional fields, as `lackFields` does. */
  lacking?: number;
  credentials?: Partial<GalaxyCredentials>;
}

export interface Galaxy {
  /** Ends in /k3cloud. */
  url: string;
  /** What the server accepts. Assign to a key to rotate a secret. */
  credentials: GalaxyCredentials;
  /** Assign to a key at any time: `galaxy.settings.pageCap = 7`. */
  settings: GalaxySettings;
  stats: Stats<GalaxyCall>;
  /** The server's wall clock, plus `shiftMs`, as a stamp such as `2025-01-02T03:04:05.67`. */
  now: (shiftMs?: number) => string;

  /** With the option `company`. */
  company?: Company;
  /** Creates, edits, audits and deletes the form's bills. */
  form: (form: FormId) => FormControls;
  /** What GetSysReportData reads. */
  reports: Reports;
  /** Renames a material in every organisation. Old lines show the new name, and none of their dates move. */
  renameMaterial: (number: string, name: string) => void;
  /** The same for other base data, such as a warehouse. */
  rename: (kind: BaseKind, number: string, name: string) => void;
  /** The same for a record's number. Its id stays. */
  renumber: (kind: BaseKind, number: string, newNumber: string) => void;
  /**
   * Makes each form lack this share of its optional fields, chosen by the seed, in place of those hidden before. Ids,
   * the number and the modify date are not optional, nor are the well-attested keys of transfers and materials.
   * Returns the keys by form.
   */
  lackFields: (share: number) => Record<FormId, string[]>;
  /** Queries leave out the lines and the stock of this warehouse, as for a user with no right to it. Reports do not. */
  hideWarehouse: (number: string) => void;
  /** Makes one random change, and says which. */
  churn: (options?: ChurnOptions) => Change;

  /**
   * The simulator's own data, read without HTTP or the filter parser, in key order: one object for each line (for
   * each bill, if no key names a line field), under the keys as given. Numbers are exact strings, dates are spelled as
   * on the wire, blank text stays `' '`, and an empty reference is `'0'` with null for its `.FNumber`. When a key names
   * a line field, a bill with no lines gives no row; when one names a field of a sub-entry or a link, there is
   * one object for each sub-row, and a line with none gives no row.
   */
  rows: <Key extends string>(form: FormId, keys: readonly Key[], keep?: Keep<Key>) => PlainRow<Key>[];
  /** The same, one row at a time. */
  iterateRows: <Key extends string>(form: FormId, keys: readonly Key[], keep?: Keep<Key>) => Generator<PlainRow<Key>>;

  /** Plants a fault: for `times` calls, for the calls that `when` picks, or until it is cleared. */
  plant: (fault: GalaxyFault, scope?: FaultScope<GalaxyCall>) => PlantedFault;
  clearFaults: () => void;
  /** Ends every session, as a restart of the server does. */
  dropSessions: () => void;
  /** Lifts the lock that five refused logins in a row put on the account. */
  unlock: () => void;
  stop: () => Promise<void>;
}

type Keep<Key extends string> = (row: PlainRow<Key>) => boolean;

export async function startGalaxy(options: GalaxyOptions = {}): Promise<Galaxy> {
  const {
    host,
    port,
    company: wanted,
    forms = [],
    data = {},
    seed = 1,
    lacking = 0,
    credentials: given,
    ...overrides
  } = options;
  const settings = { ...DEFAULT_SETTINGS, ...overrides };
  const credentials = { ...DEFAULT_CREDENTIALS, ...given };
  const tenant = new Tenant(settings, seed, forms.map(describedForm));
  const form = (id: string): FormControls => formControls(tenant, tenant.table(id));
  fillCatalogue(tenant);
  lackFields(tenant, lacking, seed);
  const state = wanted && new State(tenant, seed, wanted);
  const company = state && openCompany(state);
  // A form whose bills are drawn from another's comes after it.
  const turn = (id: string): number => (tenant.table(id).form.source ? FORM_IDS.indexOf(tenant.table(id).form.id) : 0);
  for (const id of Object.keys(data).sort((a, b) => turn(a) - turn(b))) form(id).seed(data[id] ?? {});

  const stats = new Stats<GalaxyCall>();
  const faults = new Faults<GalaxyFault, GalaxyCall>();
  const gate = new Gate(tenant, credentials, stats);
  const reports = createReports(state);
  const handle = handler(tenant, reports, gate, faults, stats);
  const { origin, stop } = await listen({ host, port }, () => tenant.instant(), handle);

  return {
    url: `${origin}/k3cloud`,
    credentials,
    settings,
    stats,
    now: (shiftMs = 0) => formatStamp(tenant.wallClock(tenant.instant() + shiftMs)),
    company,
    form,
    reports,
    renameMaterial: (number, name) => tenant.rename('material', number, 'fname', name),
    rename: (kind, number, name) => tenant.rename(kind, number, 'fname', name),
    renumber: (kind, number, newNumber) => tenant.rename(kind, number, 'fnumber', newNumber),
    lackFields: (share) => lackFields(tenant, share, seed),
    hideWarehouse: (number) => tenant.hideWarehouse(number),
    churn: churner(tenant),
    rows: (id, keys, keep) => [...plainRows(tenant, id, keys, keep)],
    iterateRows: (id, keys, keep) => plainRows(tenant, id, keys, keep),
    plant: (fault, scope) => faults.plant(fault, scope),
    clearFaults: () => faults.clear(),
    dropSessions: () => gate.dropSessions(),
    unlock: () => gate.unlock(),
    stop,
  };
}
