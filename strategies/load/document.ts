import { readFileSync } from 'node:fs';
import {
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type ErrorCode,
  type Pair,
  type Scalar,
} from 'yaml';
import { ConfigError } from '../config-error.js';
import type { Path } from '../problems.js';
import { LIMITS, USE_A_LOOKUP } from './limits.js';

export interface YamlFile {
  value: unknown;
  /** The line of a key, or of its nearest parent that the file has. */
  lineOf: (path: Path) => number;
}

// To YAML, the braces of ${NAME}, {{FField}} and {year} open a map. Two noncharacters stand in for them while it parses.
const BRACED = /\$\{[^{}\n]*\}|\{ ?\{[^{}\n]*\} ?\}|\{[A-Za-z]+\}/g;
const hideBraces = (text: string): string => text.replaceAll('{', '\uFDD0').replaceAll('}', '\uFDD1');
const showBraces = (text: string): string => text.replaceAll('\uFDD0', '{').replaceAll('\uFDD1', '}');

// The parser's own messages quote the source, which may be a password.
const QUOTE_IT = `Put a value in 'single quotes' if it starts with one of * @ & ! % | > [ { or holds ": ", as a cron line or a password may.`;
const SYNTAX_ADVICE: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: `A backslash is an escape inside double quotes. Use 'single quotes'.`,
  MISSING_CHAR: 'A closing quote, bracket or comma is missing, or the ": " after a key.',
  MULTIPLE_DOCS: 'A second document starts here. Remove the --- line.',
};

// Mistakes that are hard to see, and that the parser reports as something else.
const LINE_ADVICE: [RegExp, string][] = [
  [/^ *\t/, 'This line is indented with a tab. Use spaces.'],
  [/^\s*[\w-]+：/, 'This key ends in a full-width colon. Type ": " in ASCII.'],
  [/^ *([\w-]+:)?[\u00A0\u3000]/, 'This line has a no-break or full-width space. Type an ordinary one.'],
];

export function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new ConfigError(`${file}: This file is not UTF-8 (it may be GBK or UTF-16). Save it as UTF-8.`);
    }
    throw new ConfigError(`${file}: This file cannot be read (${code}). Check the path and its permissions.`);
  }
}

/** With `written`, that text is taken for the file's. */
export function readYaml(file: string, written: string = readText(file)): YamlFile {
  if (Buffer.byteLength(written) > LIMITS.megabytes * 1e6)
    throw new ConfigError(`${file}: This file is over the limit of ${LIMITS.megabytes} MB. ${USE_A_LOOKUP}`);
  const text = written.replace(BRACED, hideBraces);
  const lineCounter = new LineCounter();
  // The parser would hold each key against all those before it, and search the whole document for each alias.
  const options = { lineCounter, merge: true, stringKeys: true, prettyErrors: false, uniqueKeys: false };
  const document = parseDocument(text, options);
  const anchors = new Set<string | undefined>();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);

  const faults = new Map<number, string>();
  const fault = (offset: number, advice = `Check the indentation and brackets. ${QUOTE_IT}`): void => {
    if (!faults.has(lineAt(offset))) faults.set(lineAt(offset), advice);
  };
  visit(document, {
    Alias: (_, alias) => {
      if (!anchors.has(alias.source)) fault(alias.range?.[0] ?? 0, QUOTE_IT);
    },
    Seq: (_, { anchor }) => void anchors.add(anchor),
    Map: (_, { anchor, items }) => {
      anchors.add(anchor);
      const keys = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (keys.has(key.value)) fault(key.range?.[0] ?? 0, 'This key is given twice. Remove one.');
        keys.add(key.value);
      }
    },
    Scalar: (_, scalar, parents) => {
      anchors.add(scalar.anchor);
      const inRequestData = parents.some((node) => isPair(node) && isScalar(node.key) && node.key.value === 'data');
      scalar.value = asTyped(scalar, inRequestData);
    },
  });
  for (const { pos, code } of [...document.errors, ...document.warnings]) fault(pos[0], SYNTAX_ADVICE[code]);
  if (faults.size > 0) {
    const lines = text.split('\n');
    const messages = [...faults]
      .sort(([a], [b]) => a - b)
      .map(([line, advice]) => {
        const source = lines[line - 1] ?? '';
        const key = /^\s*([\w-]+: )/.exec(source)?.[1] ?? '';
        const [, fix = advice] = LINE_ADVICE.find(([pattern]) => pattern.test(source)) ?? [];
        return `${file}:${line}: ${key}Not valid YAML. ${fix}`;
      });
    throw new ConfigError(messages.join('\n'));
  }
  return { value: toPlain(document, file), lineOf: (path) => lineAt(offsetOf(document.contents, path) ?? 0) };
}

/** 001, 6512e3456789 and a 19-digit id would change if read as numbers, so they stay text. */
function asTyped({ value, source = '' }: Scalar, inRequestData: boolean): unknown {
  if (typeof value === 'string') return showBraces(value);
  if (typeof value !== 'number' && typeof value !== 'boolean') return value;
  const spelling = inRequestData ? source.toLowerCase().replace(/\.0+$|(?<=\.\d*[1-9])0+$/, '') : source;
  return String(value) === spelling ? value : source;
}

function toPlain(document: Document, file: string): unknown {
  // No file that is written out in full has more.
  let room = LIMITS.megabytes * 1e6;
  function counted(_: string, value: unknown): unknown {
    if (--room < 0) throw new RangeError('Too many values');
    return value;
  }
  try {
    // The round trip through JSON refuses an alias that contains itself.
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: LIMITS.strategies }), counted));
  } catch {
    throw new ConfigError(`${file}: An alias (*name) or a merge (<<) cannot be expanded. Write its keys out in full.`);
  }
}

/** As written, and in lower case. Every key of a long map may have a problem. */
const pairsByKey = new WeakMap<object, Map<string, Pair>>();

function offsetOf(node: unknown, [key, ...rest]: Path): number | undefined {
  if (isSeq(node) && typeof key === 'number') {
    const item = node.items[key];
    return isNode(item) ? (offsetOf(item, rest) ?? item.range?.[0]) : undefined;
  }
  if (!isMap(node) || typeof key !== 'string') return undefined;
  if (!pairsByKey.has(node)) {
    const named = node.items.map((item): [string, Pair] => [String(item.key), item]).reverse();
    pairsByKey.set(
      node,
      new Map([...named.map(([name, item]): [string, Pair] => [name.toLowerCase(), item]), ...named]),
    );
  }
  const pair = pairsByKey.get(node)!.get(key) ?? pairsByKey.get(node)!.get(key.toLowerCase());
  return isNode(pair?.key) ? (offsetOf(pair.value, rest) ?? pair.key.range?.[0]) : undefined;
}
