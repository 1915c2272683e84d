// The reference is lossless-json.
import fc from 'fast-check';
import { parse } from 'lossless-json';
import { expect, test } from 'vitest';
import { parseRows } from '../../activities/sources/json-rows.js';
import { parseJson } from '../../activities/sources/json.js';
import { attempt, digits, fuzz, joined, maybe, spoilt, textOf } from '../support/fuzz.js';

const space = textOf(' \t\r\n', 0, 1);
const number = joined(
  maybe(fc.constant('-')),
  fc.oneof(fc.constant('0'), joined(textOf('123456789', 1, 1), digits(0, 24))),
  maybe(joined(fc.constant('.'), digits(1, 24))),
  maybe(joined(fc.constantFrom('e', 'E', 'e+', 'E-'), digits(1, 3))),
);
const IN_TEXT = [...'a1-.e,:[]{} 急😀', ...String.raw`\" \\ \/ \n \u0022 \u005c \ud83d`.split(' ')];
const text = textOf(IN_TEXT, 0, 8).map((inside) => `"${inside}"`);

const { value: json } = fc.letrec((tie) => ({
  value: joined(
    space,
    fc.oneof({ maxDepth: 3 }, number, text, fc.constantFrom('true', 'false', 'null'), tie('list'), tie('object')),
    space,
  ),
  list: fc.array(tie('value'), { maxLength: 4 }).map((values) => `[${values}]`),
  object: fc.array(tie('value'), { maxLength: 3 }).map((values) => `{${values.map((one, n) => `"k${n}":${one}`)}}`),
}));

const reference = (body: string) => parse(body, null, (spelling) => spelling);

test('every number keeps its spelling, and every text its characters', () => {
  fuzz(json, (body) => expect(parseJson(Buffer.from(body))).toEqual(reference(body)));
});

test('a list or an object that is cut at any byte is not JSON', () => {
  fuzz(fc.tuple(json, fc.nat()), ([inside, at]) => {
    const body = Buffer.from(`[${inside}]`);
    expect(parseJson(body.subarray(0, at % body.length))).toBeUndefined();
  });
});

// A number that JSON does not allow, such as 1.2.3, comes through as text. Its column then refuses it.
test('what is spoilt is refused, unless it is JSON apart from its numbers', () => {
  fuzz(spoilt(json, '"\\,:[]{}-+.e01 '), (body) => {
    const quoted = body.replace(/"(?:[^"\\]|\\.)*"?|([-\d][-+.\deE]*)/gs, (token, bare) =>
      bare ? `"${bare}"` : token,
    );
    expect(parseJson(Buffer.from(body))).toEqual(attempt(() => JSON.parse(quoted)));
  });
});

const cell = fc.oneof(number, text, fc.constantFrom('true', 'false', 'null', '"Aa"', '"BB"'));
const rows = fc
  .array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 6 })
  .map((some) => `[${some.map((row) => `[${row}]`)}]`);

test('rows are read as the reference reads them, and spoilt ones as any other JSON or not at all', () => {
  fuzz(rows, (body) => expect(parseRows(Buffer.from(body), 3)).toEqual(reference(body)));
  fuzz(spoilt(rows, '"\\,:[]{}-+.e01 \n'), (body) => {
    const read = parseRows(Buffer.from(body), 3);
    if (read) expect(read).toEqual(parseJson(Buffer.from(body)));
  });
});
