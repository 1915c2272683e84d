/** Evaluates a parsed filter, with SQL's three-valued logic, and works out which bills it can match at all. */
import { readerOf, type Column, type Reader } from './columns.js';
import type { Condition, Operand, Operator } from './filter-parser.js';
import type { Table } from './table.js';
import { Refusal } from './types.js';
import { parseStamp, toComparable, toId, type Comparable, type ValueType } from './values.js';

/** Null is SQL's "unknown". */
export type Test = Reader<boolean | null>;
/** Positions in the table, from the first up to but not including the second. */
export type Span = [number, number];
type Resolve = (key: string) => Column;

export interface Filter {
  /** The conditions on the header alone, which are tried once for a bill. */
  billTest?: Test;
  lineTest?: Test;
  /** In order, and apart from each other. */
  spans: Span[];
}

export function compileFilter(condition: Condition, table: Table, resolve: Resolve): Filter {
  const tests = { bill: [] as Test[], line: [] as Test[] };
  for (const part of condition.kind === 'and' ? condition.parts : [condition]) {
    const columns: Column[] = [];
    const test = compile(part, (key) => (columns[columns.length] = resolve(key)));
    tests[columns.some((column) => column.onLine) ? 'line' : 'bill'].push(test);
  }
  const all = (parts: Test[]): Test | undefined => (parts.length > 1 ? combine(parts, false) : parts[0]);
  return { billTest: all(tests.bill), lineTest: all(tests.line), spans: spansOf(condition, table, resolve) };
}

/** `or` is decided by the first true part, and `and` by the first false one. */
function combine(parts: Test[], decisive: boolean): Test {
  return (bill, line) => {
    let result: boolean | null = !decisive;
    for (const part of parts) {
      const truth = part(bill, line);
      if (truth === decisive) return decisive;
      if (truth === null) result = null;
    }
    return result;
  };
}

export function comparableOf(column: Column, type = column.type): Reader<Comparable> {
  const read = readerOf(column);
  return (bill, line) => toComparable(type, read(bill, line));
}

function compile(condition: Condition, resolve: Resolve): Test {
  const typeOf = (...operands: Operand[]): ValueType => {
    const field = operands.find((operand) => operand.kind === 'field');
    return field ? resolve(field.text).type : operands.some(({ kind }) => kind === 'number') ? 'decimal' : 'text';
  };
  const reader = (operand: Operand, type: ValueType): Reader<Comparable> => {
    if (operand.kind === 'field') return comparableOf(resolve(operand.text), type);
    const value = literal(operand, type);
    return () => value;
  };
  const known = <T>(read: Reader<T | null>, test: (value: T) => boolean | null): Test => {
    return (bill, line) => {
      const value = read(bill, line);
      return value === null ? null : test(value);
    };
  };

  switch (condition.kind) {
    case 'and':
    case 'or': {
      const parts = condition.parts.map((part) => compile(part, resolve));
      return combine(parts, condition.kind === 'or');
    }
    case 'not':
      return known(compile(condition.part, resolve), (truth) => !truth);
    case 'isNull': {
      const read = reader(condition.left, 'text');
      return (bill, line) => read(bill, line) === null;
    }
    case 'like': {
      const pattern = likePattern(condition.pattern);
      return known(reader(condition.left, 'text'), (value) => pattern.test(String(value)));
    }
    case 'in': {
      const type = typeOf(condition.left);
      const values = new Set(condition.list.map((item) => literal(item, type)));
      const otherwise = values.has(null) ? null : false;
      return known(reader(condition.left, type), (value) => values.has(value) || otherwise);
    }
    case 'compare': {
      const type = typeOf(condition.left, condition.right);
      const [left, right] = [reader(condition.left, type), reader(condition.right, type)];
      const { operator } = condition;
      const [below, equal, above] = ['<', '=', '>'].map((sign) => operator.includes(sign)) as [
        boolean,
        boolean,
        boolean,
      ];
      return (bill, line) => {
        const a = left(bill, line);
        const b = right(bill, line);
        return a === null || b === null ? null : a < b ? below : a > b ? above : equal;
      };
    }
  }
}

/** A literal is converted to the type of what it is compared with; the database refuses one that cannot be. */
function literal({ kind, text }: Operand, type: ValueType): Comparable {
  if (kind === 'null') return null;
  if (type === 'text') return toComparable(type, text);
  if (type === 'date') {
    const stamp = parseStamp(text);
    if (stamp !== undefined) return stamp;
  } else if (/^-?\d+(\.\d+)?$/.test(text)) {
    return type === 'integer' && !text.includes('.') ? toId(text) : Number(text);
  }
  throw new Refusal(6, `数据库执行异常：转换值 '${text}' 时失败。`);
}

function likePattern(pattern: string): RegExp {
  const escaped = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const source = pattern.replace(/\[(\^?)([^\]]+)\]|./gsu, (piece, negation: string, set?: string) => {
    if (set) return `[${negation}${set.replace(/[^-]/gsu, escaped)}]`;
    return piece === '%' ? '.*' : piece === '_' ? '.' : escaped(piece);
  });
  return new RegExp(`^${source} *$`, 'isu');
}

/** The stretches of the table outside which the condition cannot hold, going by the bill key. */
function spansOf(condition: Condition, table: Table, resolve: Resolve): Span[] {
  const everything: Span[] = [[0, table.bills.length]];
  const isKey = ({ kind, text }: Operand): boolean => kind === 'field' && resolve(text).role === 'billKey';
  const around = (operator: Operator, operand: Operand): Span[] => {
    if (operand.kind === 'field' || operator === '<>') return everything;
    const id = literal(operand, table.form.textKey ? 'text' : 'integer');
    if (id === null) return [];
    const from = operator.includes('<') ? 0 : table.seek(id, operator === '>');
    return [[from, operator.includes('>') ? table.bills.length : table.seek(id, operator !== '<')]];
  };

  if (condition.kind === 'compare' && isKey(condition.left)) return around(condition.operator, condition.right);
  if (condition.kind === 'in' && isKey(condition.left)) return union(condition.list.flatMap((id) => around('=', id)));
  if (condition.kind !== 'and' && condition.kind !== 'or') return everything;
  const parts = condition.parts.map((part) => spansOf(part, table, resolve));
  return condition.kind === 'or' ? union(parts.flat()) : parts.reduce(intersection, everything);
}

function union(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}

function intersection(first: Span[], second: Span[]): Span[] {
  return first
    .flatMap((a) => second.map((b): Span => [Math.max(a[0], b[0]), Math.min(a[1], b[1])]))
    .filter(([from, to]) => from < to);
}
