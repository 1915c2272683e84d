// The two statements that a scheme's target can have and kdflow can take the place of.
import { withoutComments } from '../../../strategies/schema/conditions.js';

export interface Insert {
  /** With its database or schema, if the statement names one. */
  table: string[];
  columns: string[];
  /** As written. Absent where the statement ends at VALUES, and the values come by position. */
  values?: string[];
  /** It does more on a repeated key than to take the new values. */
  hasOwnUpdate: boolean;
}

export interface Update {
  table: string[];
  /** Each column, and what is written after its equals sign. */
  set: [string, string][];
  where: [string, string];
}

const NAME = /(?:`[^`]+`|\[[^\]]+\]|"[^"]+"|[\p{L}\p{N}_$]+)/u.source;
const TABLE = String.raw`${NAME}(?:\.${NAME}){0,2}`;
const INSERT = new RegExp(
  String.raw`^(?:INSERT(?: IGNORE)?|REPLACE)(?: INTO)? ?(${TABLE}) ?\( ?(${NAME}(?: ?, ?${NAME})*) ?\) ?VALUES? ?(.*)$`,
  'iu',
);
const UPDATE = new RegExp(String.raw`^UPDATE (${TABLE}) SET (.+) WHERE (${NAME}) ?= ?(:\w+)$`, 'iu');
const ASSIGNMENT = new RegExp(`^(${NAME}) ?= ?(.+)$`, 'u');
const ON_DUPLICATE = /(?:^| ?)ON DUPLICATE KEY UPDATE /i;

const namesIn = (text: string): string[] =>
  (text.match(new RegExp(NAME, 'gu')) ?? []).map((name) => name.replace(/^[`["](.*).$/, '$1'));

/** On one line, with the texts in it as they are. */
const tidied = (sql: string): string =>
  withoutComments(sql)
    .replace(/('[^']*')|\s+/g, (_, text?: string) => text ?? ' ')
    .replace(/^ |[ ;]+$/g, '');

/** At the commas that are in no brackets and no text. */
function splitList(list: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const [piece] of list.matchAll(/'[^']*'|./gsu)) {
    depth += piece === '(' ? 1 : piece === ')' ? -1 : 0;
    if (piece === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += piece;
  }
  return parts.map((part) => part.trim());
}

export function readInsert(sql: string): Insert | undefined {
  const [, table, columns = '', rest = ''] = INSERT.exec(tidied(sql)) ?? [];
  const [row = '', onDuplicate] = rest.split(ON_DUPLICATE);
  if (!table || !/^(\(.*\))?$/.test(row)) return undefined;
  const takesNewValue = (assignment: string): boolean => {
    const [, column = '', value = ''] = ASSIGNMENT.exec(assignment) ?? [];
    const [name, ...others] = namesIn(`${column} ${value.replace(/^VALUES ?\(/i, '')}`.toLowerCase());
    return others.length === 1 && others[0] === name && /^(VALUES|:)/i.test(value);
  };
  return {
    table: namesIn(table),
    columns: namesIn(columns),
    values: row ? splitList(row.slice(1, -1)) : undefined,
    hasOwnUpdate: onDuplicate !== undefined && !splitList(onDuplicate).every(takesNewValue),
  };
}

export function readUpdate(sql: string): Update | undefined {
  const [, table, set = '', key = '', value = ''] = UPDATE.exec(tidied(sql)) ?? [];
  const assignments = splitList(set).map((assignment) => ASSIGNMENT.exec(assignment));
  if (!table || assignments.includes(null) || / (FROM|JOIN|WHERE) /i.test(set)) return undefined;
  return {
    table: namesIn(table),
    set: assignments.map((found) => [namesIn(found![1]!)[0]!, found![2]!]),
    where: [namesIn(key)[0]!, value],
  };
}
