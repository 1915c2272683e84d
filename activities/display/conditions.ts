// A view's condition, a Kingdee filter or a report's input, in words. A part that has no words stays as it was written.
import { termsOf, withoutTexts } from '../../strategies/schema/conditions.js';
import { codesOfField } from '../contract/catalogue/codes.js';
import { connectives, knownConditions, reportInputs, tests } from '../contract/catalogue/conditions.js';
import type { Text } from '../contract/catalogue/text.js';
import { codesOf, findColumn, labelOf, type DescribedTable } from './columns.js';

const VALUE = String.raw`N?'(?:[^']|'')*'|-?\d+(?:\.\d+)?`;
const FIELD = String.raw`(?:COALESCE\(([\w.]+), *(?:''|0)\)|([\p{L}_][\p{L}\w.]*)|\x60([^\x60]+)\x60)`;
const OPERATOR = String.raw`(=|<>|!=|>=|<=|>|<|(?<= )(?:is (?:not )?null|(?:not )?(?:in|like)|between))`;
const VALUES = String.raw`((?:${VALUE})(?: and (?:${VALUE}))?|\( *(?:${VALUE})(?: *, *(?:${VALUE}))* *\))?`;
const COMPARISON = new RegExp(`^${FIELD} *${OPERATOR} *${VALUES}$`, 'iu');
/** As a proof keeps it: the name, and the value as JSON. */
const INPUT = /^(\w+) = (true|false|["[{].*)$/s;

const asWritten = (words: string): Text => ({ en: words, zh: words });
const joined = (parts: Text[], between: Text): Text => ({
  en: parts.map(({ en }) => en).join(between.en),
  zh: parts.map(({ zh }) => zh).join(between.zh),
});

export const describeCondition = (table: DescribedTable, condition: string): Text => describe(table, condition, 0);

/** One to a line. A report's inputs that only say which period or organisation is asked for are left out. */
export function describeFilter(table: DescribedTable, lines: string[]): Text {
  const each = lines.flatMap((line) => {
    const [, name, json] = INPUT.exec(line) ?? [];
    if (name && /"\{\w+\}"/.test(json!)) return [];
    return name ? describeInput(name, json!) : describeCondition(table, line);
  });
  return joined(each, lines.some((line) => INPUT.test(line)) ? connectives.comma : asWritten('\n'));
}

function describeInput(name: string, json: string): Text {
  const label = Object.entries(reportInputs).find(([known]) => known.toLowerCase() === name.toLowerCase())?.[1];
  if (!label) return asWritten(`${name} = ${json}`);
  if (json === 'true' || json === 'false') return json === 'true' ? label : connectives.off(label);
  const given = json.match(/(?<=^"|[[,:]")[^"]*(?="[,\]}]|"$)/g) ?? [json];
  const codes = codesOfField(name);
  return tests['='](
    label,
    given.map((value) => meaningOf(codes, value)),
  );
}

const meaningOf = (codes: Record<string, Text> = {}, value: string): Text =>
  Object.hasOwn(codes, value) ? codes[value]! : asWritten(value);

/** `depth` is how many ANDs and ORs it is a part of. */
function describe(table: DescribedTable, given: string, depth: number): Text {
  const part = given.trim();
  const whole = (parts: string[], between: Text): Text => {
    const said = joined(
      parts.map((one) => describe(table, one, depth + 1)),
      between,
    );
    return depth > 0 ? connectives.bracketed(said) : said;
  };
  const [terms, alternatives] = [termsOf(part), alternativesOf(part)];
  if (terms.length > 1) return whole(terms, depth > 0 ? connectives.and : connectives.comma);
  const known = knownConditions.find(([pattern]) => pattern.test(part));
  if (known) return known[1];
  if (alternatives.length > 1) return whole(alternatives, connectives.or);
  // A part that reads a waived field is wrapped, so that a NULL passes it.
  const [, not, inner] = /^(not *)?\((.*)\)(?: IS NOT FALSE)?$/is.exec(part) ?? [];
  if (inner === undefined || !isBalanced(inner)) return describeComparison(table, part) ?? asWritten(part);
  return not ? connectives.not(describe(table, inner, 0)) : describe(table, inner, depth);
}

/** What lies outside quotes and brackets, at the same length. */
function outermost(condition: string): { code: string; isBalanced: boolean } {
  let [depth, isBalanced] = [0, true];
  const code = withoutTexts(condition).replace(/[^]/g, (character) => {
    if (character === '(') depth++;
    const kept = depth > 0 ? ' ' : character;
    if (character === ')') isBalanced &&= --depth >= 0;
    return kept;
  });
  return { code, isBalanced };
}

const isBalanced = (condition: string): boolean => outermost(condition).isBalanced;

function alternativesOf(condition: string): string[] {
  const { code } = outermost(condition);
  if (/\b(case|xor)\b/i.test(code)) return [condition];
  const ors = [...code.matchAll(/(?<![\p{L}\w.`])or(?![\p{L}\w.`])/giu)].map(({ index }) => index);
  return [-'or'.length, ...ors].map((start, at) => condition.slice(start + 'or'.length, ors[at]));
}

function describeComparison(table: DescribedTable, part: string): Text | undefined {
  const [, wrapped, bare, quoted, written, list = ''] = COMPARISON.exec(part) ?? [];
  const name = wrapped ?? bare ?? quoted;
  if (name === undefined) return undefined;
  const column = findColumn(table, name) ?? name;
  const label = labelOf(table, column);
  const given = [...list.matchAll(new RegExp(VALUE, 'g'))].map(([value]) =>
    value.replace(/^N?'|'$/g, '').replaceAll("''", "'"),
  );
  const operator = written!.toLowerCase().replace('!=', '<>').replace('not in', '<>').replace(/^in$/, '=');
  if (operator.endsWith('null') !== (given.length === 0)) return undefined;
  if (given.length === 1 && given[0] === '' && (operator === '=' || operator === '<>'))
    return tests[operator === '=' ? 'is null' : 'is not null'](label);
  const codes = codesOf(table, column);
  return tests[operator as keyof typeof tests](
    label,
    given.map((value) => meaningOf(codes, value)),
  );
}
