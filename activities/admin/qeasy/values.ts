// What a target writes into one column: a field, a constant, a lookup or a formula.
import type { ColumnType } from '../../../strategies/model.js';
import { checkViewCondition } from '../../../strategies/schema/conditions.js';
import { isSecret } from './secrets.js';
import { PLACEHOLDER, VARIABLE } from './side.js';

export type Origin =
  | { field: string; lookup?: { scheme: string; match: string; value: string } }
  | { constant: string }
  /** Each field stands for the column that holds it. */
  | { formula: (string | { field: string; blank?: string })[]; type: ColumnType };

/** No reason quotes an expression, since one may hold a secret. */
export interface Carried {
  origin?: Origin;
  /** With an origin, the part that was not carried over. Without one, why not. */
  lost?: string;
}

/** The source's row. */
export interface Row {
  fieldOf(name: string): string | undefined;
  typeOf(field: string): ColumnType | undefined;
}

const LOOKUP = /^_findCollection\s+find\s+(\S+)\s+from\s+(\S+)\s+where\s+(.*?)(?:\s+_endFind)?$/s;
const TOKEN = /'(?:[^'\\]|'')*'|\{\{[^{}]*\}\}|\d+(?:\.\d+)?|\w+|<>|!=|<=|>=|\S/g;
const OPERATORS = /^([-+*/(),=<>]|<>|!=|<=|>=|\d+(\.\d+)?)$/;
const WORDS = /^(CASE|WHEN|THEN|ELSE|END|AND|OR|NOT|IN|IF|ROUND|ABS)$/i;
const TEXT_FUNCTIONS = /^(CONCAT|LEFT|RIGHT|REPLACE|TRIM|UPPER|LOWER)$/i;
/** For each of Qeasy's formats, the types whose values it leaves as they are. */
const HARMLESS: Record<string, RegExp> = {
  datetime: /./,
  longtext: /./,
  number: /decimal|integer|id/,
  intval: /integer|id|boolean/,
  round: /integer|id/,
};
const TOO_MUCH = { lost: 'its _function is more than arithmetic, CASE and joining texts. Write a sql column for it' };

export function readValue(column: string, written: string | undefined, row: Row): Carried {
  const value = written?.trim() ?? '';
  if (value === '') return { lost: 'the scheme gives it no value' };
  if (VARIABLE.test(value)) return { lost: `it holds Qeasy's own ${VARIABLE.exec(value)![0]}` };
  const paths = [...value.matchAll(PLACEHOLDER)].map(([, path]) => path!);
  const unknown = paths.map(nameIn).find((name) => !row.fieldOf(name));
  if (unknown !== undefined) return { lost: `no Kingdee field is known for {{${unknown}}}` };
  if (value === `{{${paths[0]}}}`) return readField(paths[0]!, row);

  if (isSecret(column, value.replace(LOOKUP, ''))) return { lost: 'it may hold a secret, so it is not printed' };
  if (value.includes('${')) return { lost: 'a config would read a part of it as a variable' };
  if (value.startsWith('_findCollection')) return readLookup(value, row);
  if (/_(mongoQuery|findCollection)/.test(value)) {
    return { lost: 'it has a _mongoQuery, or a lookup inside a _function. Write a lookup column for it' };
  }
  if (value.startsWith('_function')) return readFormula(value.slice('_function'.length), row);
  if (paths.length === 0) return { origin: { constant: written! } };
  return readFormula(`'${value.replaceAll("'", "''")}'`, row);
}

const nameIn = (path: string): string => path.split('|')[0]!.trim();

function readField(path: string, row: Row): Carried {
  const [, format = '', fallback] = path.split('|').map((part) => part.trim());
  const field = row.fieldOf(nameIn(path))!;
  // A business date has no time of day to lose.
  const harmless = /^date$/i.test(format) && /^FDate$/i.test(field) ? /./ : HARMLESS[format.toLowerCase()];
  const lost = [
    format && !harmless?.test(row.typeOf(field) ?? '?') && `the format ${format}`,
    fallback && 'its default for a blank',
  ].filter(Boolean);
  return { origin: { field }, ...(lost[0] && { lost: `${lost.join(' and ')}. The column has Kingdee's own value` }) };
}

function readLookup(written: string, row: Row): Carried {
  const [, value, scheme = '', conditions = ''] = LOOKUP.exec(written) ?? [];
  const [, match, name = ''] = /^([^\s=]+)\s*=\s*\{\{([^{}|]*)\}\}$/.exec(conditions) ?? [];
  if (!value || !match) return { lost: 'a lookup in kdflow goes by one field, and this one does not' };
  return { origin: { field: row.fieldOf(name.trim())!, lookup: { scheme: scheme.toLowerCase(), match, value } } };
}

/** Qeasy pastes the values into the text. Only what then means the same of columns is carried over. */
function readFormula(expression: string, row: Row): Carried {
  try {
    checkViewCondition(expression);
  } catch {
    return TOO_MUCH;
  }
  const tokens = expression.match(TOKEN) ?? [];
  const formula: Extract<Origin, { formula: unknown }>['formula'] = [];
  for (const token of tokens) {
    const isText = token.length > 1 && token.startsWith("'");
    if (!isText && !token.startsWith('{{')) {
      if (![OPERATORS, WORDS, TEXT_FUNCTIONS].some((allowed) => allowed.test(token))) return TOO_MUCH;
      formula.push(token);
      continue;
    }
    const parts = (isText ? token.slice(1, -1) : token).split(PLACEHOLDER).flatMap((part, index): typeof formula => {
      if (index % 2 === 0) return part ? [`'${part}'`] : [];
      return [{ field: part.includes('|') ? '' : row.fieldOf(part.trim())!, ...(isText && { blank: "''" }) }];
    });
    // Any other value is spelled one way by Kingdee and another by MySQL.
    const fitting = isText ? /text|integer/ : /decimal|integer/;
    if (parts.some((part) => typeof part !== 'string' && !fitting.test(row.typeOf(part.field) ?? ''))) {
      return { lost: `it uses a value that is not known to be a plain ${isText ? 'text' : 'number'}` };
    }
    const joined = parts.flatMap((part, index) => (index > 0 ? [',', part] : [part]));
    formula.push(...(parts.length > 1 ? ['CONCAT', '(', ...joined, ')'] : parts.length > 0 ? parts : ["''"]));
  }
  const isTested = (index: number): boolean => /^(CASE|WHEN|=|<>|!=)$/i.test(tokens[index - 1] ?? '');
  const givesText = tokens.some((token, index) => TEXT_FUNCTIONS.test(token) || (token[0] === "'" && !isTested(index)));
  return { origin: { formula, type: givesText ? 'text' : 'decimal' } };
}
