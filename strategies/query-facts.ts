// What each type of query says of itself, so that those who plan, guard and show a table need not know its type.
import type { ApiQuery, SourceQuery } from './model.js';
import { ENTITY_FIELDS } from './queries.js';

export interface QueryFacts {
  /** The form, the report or the API's path. */
  name: string;
  /** What its rows are of. Those of two subjects must not be mixed in one table. */
  subject: string;
  /** The fields that tell its rows apart, where they have no id. */
  key: string[];
  /** These two choose its rows. A condition only leaves rows out, while other inputs may give any. */
  conditions: string[];
  inputs: unknown[];
  /** For people: the inputs that have names, and the values that kdflow itself tests rows for. */
  parameters: Record<string, unknown>;
  only?: ApiQuery['only'];
  /** Those that a tenant may lack, where it can say which. */
  optionalFields?: string[];
  /** Its rows are worked out when they are asked for, so they cannot be counted. */
  isComputed?: boolean;
  /** Kingdee may hide rows by any base data that they refer to, or else only by the organisations in these fields. */
  hiddenOnlyBy?: string[];
  /** The query without the settings that only say how it is read. */
  contents: object;
}

export function factsOf(query: SourceQuery): QueryFacts {
  const contents = { ...query, pageSize: undefined, maxRows: undefined };
  const usual = { key: [], conditions: [], parameters: {}, ...query, contents };
  switch (query.type) {
    case 'galaxy':
    case 'list':
      return { ...usual, name: query.form, subject: query.form, inputs: [] };
    case 'report': {
      const since = query.periods?.since;
      const inputs = [query.model, query.scheme, since, query.each];
      const hiddenOnlyBy = query.each ? [ENTITY_FIELDS[query.each.of].code] : [];
      const report = {
        name: query.report,
        subject: query.report,
        parameters: query.model,
        isComputed: true,
        hiddenOnlyBy,
      };
      return { ...usual, ...report, inputs, contents: { ...contents, periods: since } };
    }
    case 'cosmic': {
      const isOfBills = query.changeDates.length > 0 || query.lineKey !== undefined;
      const api = { name: query.path, subject: 'an API', parameters: query.data };
      return { ...usual, ...api, inputs: [query.path, query.data], hiddenOnlyBy: isOfBills ? undefined : [] };
    }
  }
}
