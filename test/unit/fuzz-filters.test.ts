// The reference is the simulator's parser, which shares no code with kdflow.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { afterLine, allOf, inLists, inRange, isEqual, isLike, keysIn } from '../../activities/sources/galaxy/filter.js';
import { parseFilter } from '../../sandbox/galaxy/filter-parser.js';
import { checkFilter, isOneOf } from '../../strategies/schema/conditions.js';
import { attempt, fuzz, joined, spoilt, textOf } from '../support/fuzz.js';

const AWKWARD = [..."''\"\\() ,;%#\n急（＇", ' or ', ' and ', '--', '/*', 'FID', '1=1', "N'"];
const value = textOf(AWKWARD, 0, 6);
const wholeNumber = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String);

const field = (text: string) => ({ kind: 'field', text });
const compare = (key: string, operator: string, text: string, kind = 'text') => ({
  ...{ kind: 'compare', operator },
  ...{ left: field(key), right: { kind, text } },
});

test('any text stays one value in a condition', () => {
  fuzz(value, (text) => {
    expect(parseFilter(isEqual('FBillNo', text))).toEqual(compare('FBillNo', '=', text));
    expect(parseFilter(isLike('FBillNo', text))).toEqual({ kind: 'like', left: field('FBillNo'), pattern: text });
    expect(parseFilter(isOneOf('FBillNo', [text, 'a'])).list.map((one) => one.text)).toEqual([text, 'a']);
  });
});

test('any key stays one value in a range, and after a line', () => {
  const keys = (key: fc.Arbitrary<string>, kind: string) => fc.tuple(key, key, fc.constant(kind));
  fuzz(fc.oneof(keys(value, 'text'), keys(wholeNumber, 'number')), ([first, second, kind]) => {
    const query = {
      billKey: 'FID',
      lineKey: 'FLine',
      numericKeys: { bill: kind === 'number', line: kind === 'number' },
    };
    expect(parseFilter(allOf(inRange(query, { after: first, upTo: second }))).parts).toEqual([
      compare('FID', '>', first, kind),
      compare('FID', '<=', second, kind),
    ]);
    expect(parseFilter(afterLine(query, first, second)).parts).toEqual([
      compare('FID', '>', first, kind),
      { kind: 'and', parts: [compare('FID', '=', first, kind), compare('FLine', '>', second, kind)] },
    ]);
  });
});

test('lists hold every value that can exist, once, and nothing else', () => {
  fuzz(fc.tuple(fc.array(fc.oneof(value, wholeNumber)), fc.boolean()), ([values, numeric]) => {
    const listed = inLists('FID', values, numeric).flatMap((list) => parseFilter(list).list.map(({ text }) => text));
    const possible = values.filter((one) => (numeric ? /^-?\d+$/.test(one) : /\S/.test(one)));
    expect(listed.sort()).toEqual([...new Set(possible)].sort());
  });
});

const gap = fc.constantFrom(' ', '  ', '\n', '\t', '\r\n');
const key = fc.constantFrom('FID', 'FBillNo', 'fstockorgid.FNumber', 'F_CDPS_SID');
const quoted = joined(
  fc.constantFrom('', 'N'),
  value.map((text) => `'${text.replaceAll("'", "''")}'`),
);
const operand = fc.oneof(quoted, wholeNumber, key);
const word = (...words: string[]) => joined(gap, fc.constantFrom(...words), gap);
const { filter } = fc.letrec((tie) => ({
  filter: fc.oneof(
    { maxDepth: 3 },
    joined(key, word('=', '<>', '!=', '>=', '<'), operand),
    joined(key, word('like', 'NOT LIKE'), quoted),
    joined(
      key,
      word('in', 'not in'),
      fc.array(quoted, { minLength: 1, maxLength: 3 }).map((list) => `(${list})`),
    ),
    joined(key, gap, fc.constantFrom('is null', 'IS NOT NULL')),
    joined(tie('filter'), word('and', 'or', 'OR'), tie('filter')),
    joined(fc.constantFrom('(', 'not ('), tie('filter'), fc.constant(')')),
  ),
}));

function fieldsIn(tree): string[] {
  if (tree.kind === 'field') return [tree.text];
  return Object.values(tree).flatMap((part) => (typeof part === 'object' ? fieldsIn(part) : []));
}

test("a user's filter is accepted, keeps its meaning, and gives up its fields", () => {
  fuzz(filter, (typed) => {
    expect(parseFilter(checkFilter(typed))).toEqual(parseFilter(typed));
    expect(keysIn([typed]).sort()).toEqual([...new Set(fieldsIn(parseFilter(typed)))].sort());
  });
});

test("no filter that is accepted escapes kdflow's own conditions", () => {
  const [before, after] = [compare('FID', '>', '1', 'number'), compare('FID', '<=', '9', 'number')];
  fuzz(spoilt(filter, [...AWKWARD, ') or (', "') or ('"]), (typed) => {
    const accepted = attempt(() => checkFilter(typed));
    // What Kingdee cannot parse, it refuses.
    const whole = accepted && attempt(() => parseFilter(allOf(['FID > 1', accepted, 'FID <= 9'])));
    if (!whole) return;
    const own = parseFilter(typed);
    expect(whole).toEqual({ kind: 'and', parts: [before, ...(own.kind === 'and' ? own.parts : [own]), after] });
  });
});
