// Reads a report for each of its books or organisations, and joins the readings into one.
import type { ReportQuery } from '../../../strategies/model.js';
import { codeFieldOf, CURRENCY_FIELDS, ENTITY_FIELDS } from '../../../strategies/queries.js';
import { capitalised } from '../../contract/words.js';
import type { Cell } from '../source.js';
import { LISTS, type Entity, type Lists } from './report-lists.js';
import { nameOfReport, type ReportReader, type ReportRows } from './report-reader.js';
import { isBlank } from './row-key.js';
import { tooManyRows } from './rows-as-bills.js';

export function forEachEntity(reader: ReportReader, query: ReportQuery, lists: Lists): ReportReader {
  const { of } = query.each!;
  const { id, code, name } = ENTITY_FIELDS[of];

  return {
    async read(period) {
      const readings: [Entity, ReportRows][] = [];
      let count = 0;
      for (const entity of await lists.entities()) {
        const reading = await reader.read(period, entity);
        readings.push([entity, reading]);
        count += reading.rows.length;
        if (count > query.maxRows) throw tooManyRows(capitalised(nameOfReport(query, period)), query.maxRows);
      }
      const filled = readings.filter(([, { rows }]) => rows.length > 0);
      const own = [...new Set((filled.length > 0 ? filled : readings).flatMap(([, { fields }]) => fields))];
      const unfilled = readings.find(([, { unfilled }]) => unfilled)?.[1].unfilled;
      if (unfilled && filled.length === 0) throw unfilled;
      const parts = await lists.currencyParts();
      const currency = parts.map((part) => CURRENCY_FIELDS[part]);
      const cellsOf = (entity: Entity): Cell[] =>
        [entity.id, entity.code, entity.name, ...parts.map((part) => entity.currency[part])].map(
          (cell) => cell ?? null,
        );
      return {
        fields: [...(own.length > 0 ? own : [query.lineKey ?? query.billKey]), id, code, name, ...currency],
        rows: filled.flatMap(([entity, { fields, rows }]) => {
          // A quiet one may leave an amount null in every row.
          const places = own.map((field) => fields.indexOf(field));
          return rows.map((row) => [...places.map((at) => row[at] ?? null), ...cellsOf(entity)]);
        }),
        startedAt: readings[0]?.[1].startedAt,
        notes: [...new Set(readings.flatMap(([, { notes }]) => notes))],
      };
    },
    async hasRows(period, only) {
      for (const entity of only ? [only] : await lists.entities())
        if (await reader.hasRows(period, entity)) return true;
      return false;
    },
    async refused(fields, period) {
      const [first] = await lists.entities();
      return first ? reader.refused(fields, period, first) : fields;
    },
  };
}

/** Adds the code of each name that the report shows. Without its list, a code's field is left out, and blanks nothing. */
export function withCodes(reader: ReportReader, { codes = {} }: ReportQuery, lists: Lists): ReportReader {
  return {
    ...reader,
    async read(period) {
      const reading = await reader.read(period);
      const { fields, rows, notes } = reading;
      const named = Object.keys(codes).filter((field) => codes[field] === 'organisation');
      const organisations = [...named, ENTITY_FIELDS.organisation.name].map((field) => fields.indexOf(field));
      for (const [field, kind] of rows.length > 0 ? Object.entries(codes) : []) {
        const at = fields.indexOf(field);
        if (at < 0) continue;
        const codeOf = await lists.codesOf(kind);
        if (!codeOf) {
          notes.push(`The Kingdee user cannot read ${LISTS[kind].form}, so ${codeFieldOf(field)} is not filled.`);
          continue;
        }
        fields.push(codeFieldOf(field));
        for (const row of rows) {
          // The nearest organisation that the row names.
          const usedBy = organisations.map((place) => row[place]).find((cell) => !isBlank(cell));
          row.push(isBlank(row[at]) ? null : codeOf(String(row[at]), usedBy));
        }
      }
      return reading;
    },
  };
}
