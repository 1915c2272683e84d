// A business view as a query reads it.
import { readersSelect } from '../../../strategies/load/business-views/sql.js';
import type { Config } from '../../../strategies/model.js';
import { viewFiles, type FileColumn } from '../../../strategies/view-files.js';
import type { BusinessView, KeptView } from '../../../strategies/view-model.js';
import type { Sql } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { readTableShape } from '../../targets/mysql/table-shape.js';
import type { DescribedView } from '../dictionary.js';
import { tablesOf } from '../lacks.js';
import type { Roles, TableColumn } from './model.js';
import { namesOf } from './names.js';
import { formulasOf, isNumber, typeOf, withoutEmptySums, type Source } from './source.js';

const ROW = 'kdflow_row';
const MONTH_LENGTH = 7;
const WHOLE_MONTHS = ['month', 'period'];

export async function viewSource(
  db: Sql,
  config: Config,
  view: BusinessView,
  described: DescribedView,
): Promise<Source> {
  const { name, label, meaning, strategies, lacks, state, isBehind, emptyColumns } = described;
  const { kept } = view;
  const file = viewFiles().find((one) => one.name === view.file);
  const shape = file ? undefined : await readTableShape(db, name);
  const all = namesOf(described.columns);
  const connections = new Set(strategies.map((strategy) => config.strategies[strategy]?.from));
  // A code may stand for another currency in another data centre.
  const dataCentre = connections.size > 1 && all.includes('connection') ? 'connection' : undefined;

  const columns = described.columns.map(({ name: column, label, codes, per, apart = [], ...rest }): TableColumn => {
    const stored = shape?.columns.get(column.toLowerCase());
    const type = stored ? typeOf(stored, column.endsWith('_id') ? 'id' : undefined) : (rest.type ?? 'text');
    const isShort = stored?.capacity.family === 'text' && stored.capacity.characters === MONTH_LENGTH;
    const isMonth = type === 'text' && (WHOLE_MONTHS.includes(column) || (column === view.date && isShort));
    const splits = per && [dataCentre ?? [], apart, per].flat();
    return {
      ...{ name: column, label, note: rest.note, codes, type: isMonth ? 'month' : type },
      names: all.find((other) => other === `${column}_name`),
      ...(isNumber({ type }) && (splits ? { per: splits } : (!file || type === 'decimal') && { noSum: 'unknownUnit' })),
      isEmpty: emptyColumns.includes(column) || undefined,
      bills:
        kept &&
        billsIn(
          kept,
          file!.columns.find((one) => one.name === column)!,
        ),
    };
  });
  const ages = file?.columns.filter(({ daysSince }) => daysSince) ?? [];
  const roles = { ...rolesOf(columns, view.date), age: ages[0]?.name, dataCentre };
  const answers = state === 'whole' || state === 'partial';
  const warning = file?.isHistory ? 'warning' : undefined;
  return {
    table: {
      ...{ name, kind: file ? 'view' : 'own', file: file?.name, label, meaning, roles, strategies, answers, lacks },
      columns: withoutEmptySums(columns),
    },
    parts: [
      {
        // With the kept table's own key, an index gives the rows in order.
        from: kept ? `(${readersSelect(name, file!, kept, [ROW])}) kept` : quoteName(name),
        formulas: formulasOf([...(shape?.columns.values() ?? [])]),
      },
    ],
    // Any other shipped view has the same warning on every row, and its answer says so once.
    usualColumns: all.filter((column) => !file || column !== 'warning' || warning),
    key: kept ? [ROW] : view.key.length > 0 && view.key.every((one) => all.includes(one)) ? view.key : all,
    agesSince: Object.fromEntries(ages.map((age) => [age.name, age.daysSince!])),
    ...{ warning, isBehind },
  };
}

function billsIn(kept: KeptView, { name, billOf }: FileColumn): TableColumn['bills'] {
  if (!billOf && name !== 'bill_no') return undefined;
  return tablesOf(kept)
    .filter(({ source }) => (billOf ? source.name === billOf : !source.isLookup))
    .map(({ dataCentre, source, table }) => ({
      strategy: table.strategy,
      connection: dataCentre.connection,
      form: source.form,
    }));
}

/** All views call these columns alike. */
function rolesOf(columns: TableColumn[], date?: string): Roles {
  const called = (pattern: RegExp): string[] => namesOf(columns).filter((name) => pattern.test(name));
  return {
    organisation: called(/^((from_|to_)?org|book)(_name)?$/),
    party: called(/^(customer|supplier|party)(_name)?$/),
    material: called(/^material(_name)?$/),
    date: columns.find(({ name, type }) => name === date && /^(date|month)/.test(type))?.name,
    bill: namesOf(columns.filter(({ bills }) => bills)),
  };
}
