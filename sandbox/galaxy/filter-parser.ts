/** Parses FilterString, which is like a SQL WHERE clause over field keys. */
import { Refusal } from './types.js';

export type Operand = { kind: 'field' | 'text' | 'number' | 'null'; text: string };
export type Operator = '=' | '<>' | '<' | '<=' | '>' | '>=';

export type Condition =
  | { kind: 'and' | 'or'; parts: Condition[] }
  | { kind: 'not'; part: Condition }
  | { kind: 'compare'; operator: Operator; left: Operand; right: Operand }
  | { kind: 'in'; left: Operand; list: Operand[] }
  | { kind: 'like'; left: Operand; pattern: string }
  | { kind: 'isNull'; left: Operand };

type Token = Operand | { kind: 'symbol'; text: string };

const TOKEN = /\s*(?:N?'((?:[^']|'')*)'|(-?\d+(?:\.\d+)?)(?![\w.])|([\p{L}_][\p{L}\w.]*)|(<=|>=|<>|!=|[=<>(),]))/uy;
const KEYWORDS = new Set(['and', 'or', 'not', 'in', 'like', 'is', 'between']);
const OPERATORS: Operator[] = ['=', '<>', '<', '<=', '>', '>='];

export function parseFilter(filter: string): Condition {
  const source = filter.trim();
  const refusal = (): Refusal => new Refusal(4, `GetRealExpress error, 无法解析表达式: ${source}`);
  const tokens = tokenize(source, refusal);
  let position = 0;

  function accept(symbol: string): boolean {
    const found = tokens[position]?.kind === 'symbol' && tokens[position]?.text === symbol;
    if (found) position++;
    return found;
  }

  function expect(symbol: string): void {
    if (!accept(symbol)) throw refusal();
  }

  function separated<T>(separator: string, item: () => T): T[] {
    const items = [item()];
    while (accept(separator)) items.push(item());
    return items;
  }

  function operand(): Operand {
    const token = tokens[position++];
    if (!token || token.kind === 'symbol') throw refusal();
    return token;
  }

  function joined(kind: 'and' | 'or', item: () => Condition): Condition {
    const parts = separated(kind, item).flatMap((part) => (part.kind === kind ? part.parts : [part]));
    return parts.length === 1 ? (parts[0] as Condition) : { kind, parts };
  }

  const either = (): Condition => joined('or', () => joined('and', term));
  const negatedIf = (negated: boolean, part: Condition): Condition => (negated ? { kind: 'not', part } : part);

  function term(): Condition {
    if (accept('not')) return { kind: 'not', part: term() };
    if (accept('(')) {
      const inner = either();
      expect(')');
      return inner;
    }
    const left = operand();
    const operator = OPERATORS.find(accept);
    if (operator) return { kind: 'compare', operator, left, right: operand() };
    if (!accept('is')) return negatedIf(accept('not'), membership(left));
    const negated = accept('not');
    if (operand().kind !== 'null') throw refusal();
    return negatedIf(negated, { kind: 'isNull', left });
  }

  function membership(left: Operand): Condition {
    if (accept('like')) {
      const pattern = operand();
      if (pattern.kind !== 'text') throw refusal();
      return { kind: 'like', left, pattern: pattern.text };
    }
    if (accept('between')) {
      const low: Condition = { kind: 'compare', operator: '>=', left, right: operand() };
      expect('and');
      return { kind: 'and', parts: [low, { kind: 'compare', operator: '<=', left, right: operand() }] };
    }
    expect('in');
    expect('(');
    const list = separated(',', operand);
    expect(')');
    if (list.some((item) => item.kind === 'field')) throw refusal();
    return { kind: 'in', left, list };
  }

  const condition: Condition = tokens.length === 0 ? { kind: 'and', parts: [] } : either();
  if (position < tokens.length) throw refusal();
  return condition;
}

function tokenize(source: string, refusal: () => Refusal): Token[] {
  const tokens: Token[] = [];
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < source.length;) {
    const match = TOKEN.exec(source);
    if (!match) throw refusal();
    const [, text, number, word, symbol = ''] = match;
    if (text !== undefined) tokens.push({ kind: 'text', text: text.replaceAll("''", "'") });
    else if (number) tokens.push({ kind: 'number', text: number });
    else if (!word) tokens.push({ kind: 'symbol', text: symbol === '!=' ? '<>' : symbol });
    else if (KEYWORDS.has(word.toLowerCase())) tokens.push({ kind: 'symbol', text: word.toLowerCase() });
    else tokens.push({ kind: word.toLowerCase() === 'null' ? 'null' : 'field', text: word });
  }
  return tokens;
}
