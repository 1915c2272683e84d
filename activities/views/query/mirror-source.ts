// A mirror as a query reads it: the rows that count, of every data centre in its group.
import { builtIns } from '../../../strategies/built-ins.js';
import { DATA_CENTRE } from '../../../strategies/load/data-centres.js';
import { nameColumnOf, organisationColumns } from '../../../strategies/load/totals.js';
import { countedView, fieldsBehind, unmetNeeds } from '../../../strategies/load/views.js';
import type { Column, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { ADDED } from '../../../strategies/queries.js';
import { factsOf } from '../../../strategies/query-facts.js';
import type { Lack } from '../../../strategies/view-model.js';
import { addedLabels } from '../../contract/catalogue/queries.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { Sql } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { codesOf, describeMirror, labelOf } from '../../display/columns.js';
import { describeCondition } from '../../display/conditions.js';
import { titleOf } from '../../display/titles.js';
import { isUnfilled } from '../../hub/facts.js';
import { periodColumns } from '../../months/jobs/input.js';
import { columnsHolding, rowKeyField } from '../../targets/mysql/layout.js';
import { readTableShape } from '../../targets/mysql/table-shape.js';
import type { Facts } from '../follow.js';
import { refusing } from '../lacks.js';
import { sumOf } from './mirror-sums.js';
import type { Roles, TableColumn } from './model.js';
import { namesOf } from './names.js';
import { formulasOf, isNumber, typeOf, withoutEmptySums, type Part, type Source } from './source.js';

const COUNTED = 'counted';
const PARTY = /^F(Cust(omer)?|Retcust|Supplier)Id\.F(Number|Name)$|^FContactUnit\.?F?(Number|Name)$/i;
const MATERIAL = /^FMaterial(Id\.F(Number|Name)|BaseId|Name)$/i;

export const mirrorLabel = (name: string, mirror: Mirror): Text => ({ en: name, zh: titleOf(mirror) ?? name });

export interface MirrorReading {
  name: string;
  mirrors: Mirror[];
  /** The place among each mirror's `views` of the one to read. Without it, the rows that count are read. */
  view?: number;
  allRows?: boolean;
}

export async function mirrorSource(db: Sql, facts: Facts, reading: MirrorReading): Promise<Source> {
  const { name, mirrors, view } = reading;
  const first = mirrors[0]!;
  const form = factsOf(first.source).name;
  const described = describeMirror(first);
  const shape = await readTableShape(db, first.table);
  const conditionOf = (mirror: Mirror): string | undefined =>
    view === undefined ? mirror.views[countedView(mirror)] : Object.values(mirror.views)[view];
  const condition = conditionOf(first);
  const stored = [...first.columns, ...first.computed];
  const unused = (wanted: string): string =>
    stored.some((one) => sameName(one.name, wanted)) ? `kdflow_${wanted}` : wanted;
  const [year, number] = periodColumns(first)?.map(quoteName) ?? [];
  const period = year ? unused(ADDED.period) : periodOfReport(first);
  const counted = reading.allRows && condition ? unused(COUNTED) : undefined;
  const dataCentre = mirrors.length > 1 ? DATA_CENTRE : undefined;
  const holding = (field?: string): string | undefined => columnsHolding(first.columns, field)[0]?.name;
  const bill = holding(first.source.billNumber);

  const columns = stored.map((column): TableColumn => {
    const known = shape?.columns.get(column.name.toLowerCase());
    const type = known ? typeOf(known, first.untyped?.includes(column.name) ? undefined : column.type) : column.type;
    const { per, noSum } = isNumber({ type }) ? sumOf(first, column, period) : {};
    return {
      ...{ name: column.name, type: column.name === period ? 'month' : type, noSum },
      label: labelOf(described, column.name),
      codes: codesOf(described, column.name),
      names: nameColumnOf(first.columns, column.name),
      per: per && [dataCentre ?? [], counted ?? [], per].flat(),
      isEmpty: mirrors.some((mirror) => isEmpty(mirror, column, facts)) || undefined,
      bills:
        column.name === bill ? mirrors.map((one) => ({ strategy: one.name, connection: one.from, form })) : undefined,
    };
  });
  if (year) columns.push({ name: period!, label: addedLabels.period, type: 'month' });
  if (counted) columns.push({ name: counted, label: addedLabels.counted, type: 'boolean' });

  const parts = mirrors.map((mirror): Part => {
    const formulas = formulasOf([...(shape?.columns.values() ?? [])]);
    if (year) formulas[period!] = `CONCAT(${year}, '-', LPAD(${number}, 2, '0'))`;
    if (counted) formulas[counted] = `((${conditionOf(mirror)}) IS TRUE)`;
    return { from: quoteName(mirror.table), where: counted ? undefined : conditionOf(mirror), formulas };
  });
  const lacks = mirrors.flatMap((mirror) => lacksOf(mirror, facts, counted ? undefined : conditionOf(mirror)));
  const builtIn = builtIns().find(({ title }) => title === titleOf(first));
  const about = builtIn && [`${builtIn.title}: ${builtIn.summary}`, ...builtIn.notes].join(' ');
  return {
    table: {
      ...{ name, kind: 'mirror', label: mirrorLabel(name, first), columns: withoutEmptySums(columns) },
      meaning: about ? { en: about, zh: builtIn.title } : undefined,
      counts: condition && !counted ? describeCondition(described, condition) : undefined,
      roles: { ...rolesOf(first), date: period ?? holding(first.businessDate), bill: bill ? [bill] : [], dataCentre },
      ...{ strategies: namesOf(mirrors), answers: refusing(lacks).length === 0, lacks },
    },
    parts,
    usualColumns: namesOf(columns.filter((column) => !first.billAmounts?.includes(column.name))),
    key: [dataCentre ?? [], holding(rowKeyField(first)) ?? []].flat(),
  };
}

const periodOfReport = ({ source, columns }: Mirror): string | undefined =>
  source.type === 'report' && source.periods ? columnsHolding(columns, ADDED.period)[0]?.name : undefined;

function isEmpty(mirror: Mirror, { name }: Column, facts: Facts): boolean {
  const { absent = {}, masked = {}, filledAt = {} } = facts.get(mirror.name)?.targetState ?? {};
  return filledAt[name] === null || fieldsBehind(mirror, [name]).some((field) => field in absent || field in masked);
}

function lacksOf(mirror: Mirror, facts: Facts, condition?: string): Lack[] {
  const { name: strategy, source } = mirror;
  const known = facts.get(strategy);
  if (!known) return [{ why: 'notApplied' }];
  const { targetState, rejected: rows } = known;
  if (!targetState.watermark) return [{ why: 'unloaded', strategy }];
  const fields = condition ? unmetNeeds(mirror, Object.keys(targetState.absent ?? {}), condition) : [];
  const filter = factsOf(source).conditions.join(' and ');
  const lacks: (Lack | false)[] = [
    (isUnfilled(known, mirror) || Boolean(targetState.newSelection)) && { why: 'reloading', strategy },
    fields.length > 0 && { why: 'absent', strategy, fields },
    filter !== '' && { why: 'filtered', strategy, filter, isAllowed: true },
    rows > 0 && { why: 'rejected', strategy, rows, isAllowed: true },
  ];
  return lacks.filter((lack) => lack !== false);
}

function rolesOf({ columns, orgField }: Mirror): Omit<Roles, 'bill'> {
  const reading = (pattern: RegExp): string[] => namesOf(columns.filter(({ from }) => pattern.test(from)));
  return {
    organisation: organisationColumns(columns, orgField).flat(),
    party: reading(PARTY),
    material: reading(MATERIAL),
  };
}
