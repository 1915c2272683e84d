// Turns Qeasy's schemes, or the columns of a table, into strategies. What is not known is listed, and never guessed.
import { loadStrategies } from '../../../strategies/load/strategies.js';
import type { Config, Connection } from '../../../strategies/model.js';
import { formId } from '../../../strategies/schema/shared-keys.js';
import { withoutSecrets } from '../../runtime/secrets.js';
import { freeName, newDraft, type Draft } from './draft.js';
import type { KnownForm, Tenant } from './forms.js';
import { columnHolding, draftMirror, type OpenLookup } from './mirror.js';
import { UUID, type Scheme } from './schemes.js';
import { parameterOf, rowItemsOf, textIn } from './side.js';
import { readsKingdee, rowOf, settingsAround } from './source.js';
import { readUpdate } from './statements.js';
import { columnsOf, statementsOf, type Statement, type Written } from './target.js';
import { draftWriteback } from './writeback.js';

export interface Importing {
  tenant: Tenant;
  /** Its strategies keep their names and tables. */
  config?: Config;
  /** The Galaxy connection, and the SQL Server one if there is one. */
  from: string;
  to?: string;
  /** For the schemes that name none. */
  form?: string;
  secrets: string[];
}

/** A table with no scheme. */
export interface OldTable {
  name: string;
  columns: string[];
}

const TABLE_ENDING = '_kdflow';

export async function importSchemes(schemes: Scheme[], importing: Importing, table?: OldTable): Promise<Draft[]> {
  const { tenant, config, from, to } = importing;
  const existing = Object.values(config?.strategies ?? {});
  const names = new Set(existing.flatMap(({ name, group = name }) => [name.toLowerCase(), group.toLowerCase()]));
  const tables = new Set(existing.flatMap((one) => (one.kind === 'mirror' ? one.table.toLowerCase() : [])));
  const [drafts, lookups]: [Draft[], OpenLookup[]] = [[], []];

  function begin(scheme: Scheme, form: KnownForm | undefined, oldTable = ''): Draft {
    const words = [oldTable, form?.builtIn?.name, form?.id, 'scheme'].find((word) =>
      /^[a-z][\w-]*$/i.test(word ?? ''),
    )!;
    const draft = newDraft(freeName(words.toLowerCase().replaceAll('_', '-').slice(0, 50), names, '-'), scheme);
    Object.assign(draft, { form, row: form && rowOf(scheme, form) });
    if (!form) draft.obstacles.push('The scheme does not name its form. Import it again by itself, with --form.');
    if (form?.refusal) draft.obstacles.push(`Kingdee does not describe the form ${form.id}. ${form.refusal}`);
    drafts.push(draft);
    return draft;
  }

  async function addMirror(draft: Draft, columns: Written[], oldTable?: string[]): Promise<void> {
    if (!draft.form) return;
    // The old table is never named here: two tools must not write one table.
    const base = (oldTable?.at(-1) ?? draft.name).replace(/[^\p{L}\p{N}_]/gu, '_').slice(0, 50);
    const own = freeName(base + (oldTable ? TABLE_ENDING : ''), tables, '_');
    const around = draft.scheme.files.length > 0 && settingsAround(draft);
    draft.oldTable = oldTable?.join('.');
    draft.settings = { from, form: draft.form.id, table: own, ...around };
    lookups.push(...(await draftMirror(draft, columns, tenant)));
  }

  async function addStatement(scheme: Scheme, form: KnownForm | undefined, statement: Statement): Promise<void> {
    const update = readUpdate(statement.sql);
    const read = update ? undefined : columnsOf(statement);
    const draft = begin(scheme, form, (typeof read === 'object' ? read.insert : update)?.table.at(-1));
    if (update) {
      draft.settings = { kind: 'writeback', from, to: to ?? '?', ...settingsAround(draft) };
      if (!to) draft.obstacles.push('Add a connection of type sqlserver to the config, and name it with --to.');
      return draftWriteback(draft, statement, update);
    }
    if (typeof read !== 'object') return void draft.obstacles.push(read!);
    if (statement.items && !scheme.source) {
      draft.obstacles = ['This target has no Kingdee source. Name its file just after that of its source.'];
      return;
    }
    if (!statement.items)
      draft.remarks.push('The file does not say what fills each column, so they go by their names.');
    const isMysql = !/^[^(]*[["]/.test(statement.sql);
    if (!isMysql) draft.notCarried.push("The old table's database. The new table is in kdflow's MySQL.");
    if (read.insert.hasOwnUpdate) draft.notCarried.push('Its ON DUPLICATE KEY UPDATE. kdflow renews every column.');
    await addMirror(draft, read.columns, read.insert.table);
    if (!isMysql) draft.oldTable = undefined;
  }

  for (const scheme of schemes) {
    const { source, target } = scheme;
    const statements = target ? statementsOf(target) : [];
    const isWriteback = statements.some(({ sql }) => readUpdate(sql));
    if ((source && !readsKingdee(source) && !isWriteback) || (!source && statements.length === 0)) {
      const obstacle = 'It does not read a Galaxy form with executeBillQuery, so it cannot be imported.';
      drafts.push({ ...newDraft('', scheme), obstacles: [obstacle] });
      continue;
    }
    const id = formId.safeParse(source && parameterOf(source, 'FormId')).data ?? importing.form;
    const form = id === undefined ? undefined : await tenant.form(id);
    for (const statement of statements) await addStatement(scheme, form, statement);
    if (statements.length > 0) continue;

    const draft = begin(scheme, form);
    if (!target) draft.remarks.push('No target was given, so the table has a column for each field of the source.');
    else if (!textIn(target, 'api').includes('空操作'))
      draft.notCarried.push('Its target, which is not a database. The table has the fields of the source.');
    await addMirror(
      draft,
      rowItemsOf(source!).map(({ name, label }) => ({ name, label, value: `{{${name}}}` })),
    );
  }
  if (table) {
    const path = table.name.split('.');
    const draft = begin({ files: [], around: [] }, await tenant.form(importing.form!), path.at(-1));
    draft.remarks.push("A table does not say which bills belong in it. Add the old tool's filter, if it has one.");
    await addMirror(
      draft,
      table.columns.map((name) => ({ name, byName: true })),
      path,
    );
  }
  for (const lookup of lookups) finishLookup(lookup, drafts);
  for (const draft of drafts) leaveOutSecrets(draft, importing.secrets);
  holdBackUnloadable(drafts, importing);
  return drafts;
}

function finishLookup({ draft, column, scheme, ...names }: OpenLookup, drafts: Draft[]): void {
  const columns = draft.settings!.columns!;
  const other = drafts.find((one) => one.scheme.id === scheme && one.settings?.columns && one.obstacles.length === 0);
  const [match, value] = [names.match, names.value].map((name) => other?.row?.fieldOf(name));
  if (other && other !== draft && match && value) {
    const lookup = { strategy: other.name, match: columnHolding(other, match), value: columnHolding(other, value) };
    columns[column]!.lookup = lookup;
    return;
  }
  delete columns[column];
  const why = other
    ? `${other.name} cannot give it ${names.value} by ${names.match}`
    : `it looks in the scheme ${UUID.exec(scheme)?.[0] ?? 'of another id'}. Import both together, with that id in the name of the other's file`;
  draft.notCarried.push(`The column ${column}: ${why}.`);
}

/** A secret of one place may also stand in another, under a name that does not say so. */
function leaveOutSecrets({ settings, notCarried, obstacles }: Draft, secrets: string[]): void {
  const holdsOne = (text = ''): boolean => withoutSecrets(text, secrets) !== text;
  for (const [name, { value, sql }] of Object.entries(settings?.columns ?? {})) {
    if (!holdsOne(value ?? sql) && !secrets.includes(value!)) continue;
    delete settings!.columns![name];
    notCarried.push(`The column ${name}: it may hold a secret, so it is not printed.`);
  }
  if (!holdsOne(settings?.filter as string | undefined)) return;
  delete settings!.filter;
  obstacles.push('Its filter may hold a secret, so it is not printed. Add it yourself.');
}

/** The config's own loader has the last word. Holding one back can spoil another that looks values up in it. */
function holdBackUnloadable(drafts: Draft[], { from, to = '' }: Importing): void {
  const types: [string, { type: Connection['type'] }][] = [
    [to, { type: 'sqlserver' }],
    [from, { type: 'galaxy' }],
  ];
  for (let problems = 1; problems > 0;) {
    problems = 0;
    const usable = drafts.filter(({ obstacles }) => obstacles.length === 0);
    const written = JSON.stringify(Object.fromEntries(usable.map(({ name, settings }) => [name, settings])));
    loadStrategies(JSON.parse(written) as Record<string, unknown>, new Map(types), new Map(), (path, message) => {
      usable.find(({ name }) => name === path[0])!.obstacles.push(`${path.slice(1).join('.')}: ${message}`);
      problems++;
    });
  }
}
