// A loaded configuration: built-ins merged, defaults filled in, references checked. Durations are milliseconds.
import type { ApiQuery } from './api-query.js';
import type { FormQuery, ListQuery, ReportQuery } from './queries.js';
import type { Connection, MysqlConnection, Sections, TemporalSettings } from './settings.js';
import type { BusinessView } from './view-model.js';

export type * from './api-query.js';
export type * from './queries.js';
export type * from './settings.js';

export interface Config extends Pick<
  Sections,
  'language' | 'console' | 'trigger' | 'mcp' | 'retention' | 'timing' | 'metrics' | 'webhook'
> {
  file: string;
  /** Of the file's keys and values, before its variables are filled in. So it is the same on every machine. */
  digest: string;
  temporal: TemporalSettings;
  connections: Record<string, Connection>;
  hub: MysqlConnection;
  strategies: Record<string, Strategy>;
  joinedViews: JoinedView[];
  /** Also those that cannot be made. */
  businessViews: BusinessView[];
  /** Every secret in the file, so that logs and errors can be scrubbed of them. */
  secrets: string[];
}

/** A view that puts the tables of several data centres together. */
export interface JoinedView {
  name: string;
  select: string;
  /** Those whose tables it reads. */
  strategies: string[];
}

export type SourceQuery = FormQuery | ApiQuery | ListQuery | ReportQuery;

export type Strategy = Mover | KeepAlive;
/** A strategy that has a source and a target. */
export type Mover = Mirror | Writeback | Push | Copy;

interface StrategySettings {
  name: string;
  /** The name in the config, where that stands for one strategy for each of several data centres or copied tables. */
  group?: string;
  /** The name whose state it takes over. */
  renamedFrom?: string;
  /** The Kingdee connection. For a push or a copy, that of its mirror. */
  from: string;
  /** Strategies whose first load must finish first: those under `after`, and those that its lookups read. */
  after: string[];
  /** Empty for `schedule: manual`. */
  schedules: Schedule[];
  /** How far before the watermark a sync looks, for bills committed late. */
  lookBack: number;
  /** How long without a good sync counts as stale. `schedule: manual` has no default. */
  staleAfter?: number;
}

export interface Schedule {
  /** The last part of the Temporal Schedule's id. */
  name: 'sync' | 'reconcile-recent' | 'reconcile-all';
  job: 'sync' | 'reconcile';
  when: { cron: string } | { every: number };
  timeZone: string;
  /** Limits a reconcile to bills changed in the last so many days. */
  days?: number;
}

/** Keeps one MySQL table equal to a Galaxy form or report, or a Cosmic query API. */
export interface Mirror extends StrategySettings {
  kind: 'mirror';
  source: SourceQuery;
  table: string;
  /** The field that holds the organisation, if the config names one. */
  orgField?: string;
  /** The keys, the bill number and the change dates are always among them. */
  columns: Column[];
  computed: ComputedColumn[];
  /** The field that says which month a bill belongs to. It is stored as it is. */
  businessDate?: string;
  totals: Totals;
  /** The fields by whose values a sync counts. Each is stored as it is. */
  watch: string[];
  /** Which bills are read again hourly. */
  open?: { inKingdee: string; inTable: string };
  /** Each a list of column names. */
  indexes: string[][];
  uniqueKeys: string[][];
  /** View name to SQL condition. */
  views: Record<string, string>;
  /** The fields that its views and totals need, and those that a person has waived. 0.2.0 stored none of these four. */
  needed?: string[];
  waived?: string[];
  /** The names of the columns that repeat an amount of the whole bill on each line. */
  billAmounts?: string[];
  /** The names of the columns that were given no type. They are text here, but the table's own type decides. */
  untyped?: string[];
  /** The names of the columns that come from a built-in, and that the config does not name. */
  builtInColumns?: string[];
  write: 'upsert' | 'replace';
  writeBatch: number;
  /** The names of the columns that are the same on all lines of a bill. */
  header: string[];
  journal: boolean;
}

/** How a proof adds a table up. All are column names. */
export interface Totals {
  by: string[];
  /** Each summed column, and those that must be equal for its values to be added: its unit, or its currency. */
  sums: Record<string, string[]>;
}

/** Sends a mirror's bills to an HTTP receiver as they change. */
export interface Push extends StrategySettings {
  kind: 'push';
  mirror: string;
  to: string;
  /** That of the view which it follows. */
  condition?: string;
  /** A form without lines has only a header. */
  header: PushedColumn[];
  lines?: PushedColumn[];
}

export interface PushedColumn {
  /** In the message, and in the table. */
  name: string;
  column: string;
  type: ColumnType;
}

/** Keeps one table in another database equal to a table or a view of the hub. */
export interface Copy extends StrategySettings {
  kind: 'copy';
  to: string;
  /** Before that database's own habits are applied to it. */
  table: string;
  /** The name of that table or view. */
  original: string;
  isBusinessView: boolean;
  /** The mirrors that it depends on, and the first of them. Only a business view can have more than one. */
  mirrors: string[];
  mirror: string;
  /** That of a mirror's view. */
  condition?: string;
  /** The rest of the SQL that decides its values, and that can change with no entry in a journal. */
  sql: string[];
  /** Each name in the copy, and its column in the hub. Absent for all that one of the user's views has. */
  columns?: { name: string; column: string }[];
  /** A mirror's field, or a business view's column. */
  businessDate?: string;
}

export interface KeepAlive extends StrategySettings {
  kind: 'keep-alive';
  form: string;
  field: string;
}

export interface Writeback extends StrategySettings {
  kind: 'writeback';
  to: string;
  steps: WritebackStep[];
  /** The backfill, the nightly pass and verify cover bills audited in the last so many days. */
  days: number;
  overwrite: boolean;
  onWithdrawn: 'list' | 'clear';
}

export interface WritebackStep {
  name: string;
  /** Selects audited bills that are not voided: the audit gate is part of it, whatever the user's filter. */
  source: FormQuery | ApiQuery;
  /** The Kingdee fields that hold the target row's key, and the value to write. */
  sId: string;
  number: string;
  /** Only where numbers are cleared: the guard goes by each bill's organisation. */
  orgField?: string;
  table: string;
  keyColumn: string;
  column: string;
}

export type ColumnType = 'id' | 'text' | 'longtext' | 'integer' | 'decimal' | 'date' | 'datetime' | 'boolean';

export interface Column {
  name: string;
  /** Empty for a constant. */
  from: string;
  type: ColumnType;
  /** Characters, for text. */
  length?: number;
  /** All digits, and digits after the point, for a decimal. */
  precision?: number;
  scale?: number;
  codeMap?: CodeMap;
  lookup?: Lookup;
  /** A constant's. */
  value?: string;
  /** What Kingdee calls the field. */
  label?: string;
}

/** MySQL works it out from the row's other columns. */
export interface ComputedColumn extends Column {
  sql: string;
}

export interface CodeMap {
  name: string;
  codes: Record<string, string>;
  unlisted: 'dead-letter' | 'keep' | 'blank';
}

/** Finds the row of another strategy's table whose `match` column equals the field, and takes its `value` column. */
export interface Lookup {
  strategy: string;
  table: string;
  match: string;
  value: string;
  required: boolean;
}
