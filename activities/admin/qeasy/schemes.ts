// Finds schemes in JSON files. What Qeasy puts around a scheme's two `meta_data` objects is not published, so they are
// looked for at any depth.
import { basename } from 'node:path';
import { readText } from '../../../strategies/load/document.js';
import { isMapping, sameName } from '../../../strategies/problems.js';
import { Fault } from '../../runtime/fault.js';
import { parseJson, TooComplex } from '../../sources/json.js';
import { secretsIn } from './secrets.js';
import { itemsOf, keyIn, placeholdersIn, rowNamesOf, textIn, type Json } from './side.js';

export interface Scheme {
  files: string[];
  source?: Json;
  target?: Json;
  /** By which other schemes look values up in it. */
  id?: string;
  name?: string;
  /** Every other value in its file, by its path. */
  around: [path: string, value: string][];
}

interface Side {
  role: 'source' | 'target';
  json: Json;
}

export const UUID = /[\da-z]{8}(?:-[\da-z]{4}){3}-[\da-z]{12}/i;
const LISTS = ['request', 'otherRequest', 'response'];

/** Throws for a file that is not JSON. `without` are those that hold no scheme. */
export function readSchemes(files: string[]): { schemes: Scheme[]; without: string[]; secrets: string[] } {
  const read = files.map((file) => ({ file: basename(file), json: readJson(file) }));
  const found = read.map(({ file, json }) => schemesIn(json, file, ''));
  return {
    schemes: paired(found.flat()),
    without: read.filter((_, index) => found[index]!.length === 0).map(({ file }) => file),
    secrets: read.flatMap(({ json }) => secretsIn(json)),
  };
}

function readJson(file: string): unknown {
  try {
    // The parser's own message would quote the file, which may hold a password.
    const json = parseJson(Buffer.from(readText(file)));
    if (json !== undefined) return unpacked(json);
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    throw new Fault('BadRequest', `${file}: This JSON is too large or too deeply nested for a scheme.`);
  }
  throw new Fault('BadRequest', `${file}: This is not valid JSON. Copy the whole of the scheme's metadata again.`);
}

/** An object may have been saved as a text inside another. */
function unpacked(json: unknown): unknown {
  if (Array.isArray(json)) return json.map(unpacked);
  if (isMapping(json)) return Object.fromEntries(Object.entries(json).map(([key, value]) => [key, unpacked(value)]));
  const inner = typeof json === 'string' && /^\s*\{\s*"/.test(json) ? parseJson(Buffer.from(json)) : undefined;
  return inner === undefined ? json : unpacked(inner);
}

const childrenOf = (json: unknown): [string, unknown][] =>
  isMapping(json) || Array.isArray(json) ? Object.entries(json) : [];

function roleOf(json: Json, path: string): Side['role'] | undefined {
  // The request that a target has built, as its log shows it.
  if (textIn(keyIn(json, 'sql'), 'main_sql')) return 'target';
  const api = textIn(json, 'api');
  const isEmptyOperation = api.includes('空操作');
  if (!api || !(isEmptyOperation || LISTS.some((list) => Array.isArray(keyIn(json, list))))) return undefined;
  const under = path.match(/source|target/gi)?.at(-1);
  if (under) return sameName(under, 'source') ? 'source' : 'target';
  if (/^(executeBillQuery|select|请求空操作)$/i.test(api)) return 'source';
  if (itemsOf(json).some(({ name }) => sameName(name, 'main_sql'))) return 'target';
  return sameName(textIn(json, 'effect') || textIn(json, 'type'), 'QUERY') ? 'source' : 'target';
}

function sidesIn(json: unknown, path: string): Side[] {
  const role = isMapping(json) && roleOf(json, path);
  return role ? [{ role, json }] : childrenOf(json).flatMap(([key, child]) => sidesIn(child, `${path}.${key}`));
}

/** A scheme is the largest object that has at most one source and one target. */
function schemesIn(json: unknown, file: string, path: string): Scheme[] {
  const sides = sidesIn(json, path);
  if (sides.length === 0) return [];
  if (Array.isArray(json) || new Set(sides.map(({ role }) => role)).size < sides.length)
    return childrenOf(json).flatMap(([key, child]) => schemesIn(child, file, `${path}.${key}`));

  const valuesIn = (node: unknown, at: string): Scheme['around'] => {
    if (sides.some((side) => side.json === node)) return [];
    if (typeof node === 'string') return node.trim() ? [[at.slice(1), node.trim()]] : [];
    return childrenOf(node).flatMap(([key, child]) => valuesIn(child, `${at}.${key}`));
  };
  const around = valuesIn(json, '');
  const own = (keys: RegExp, value = /./): string | undefined =>
    around.find(([at, text]) => keys.test(at.replace(/^((data|result|strategy)\.)*/i, '')) && value.test(text))?.[1];
  return [
    {
      ...Object.fromEntries(sides.map((side) => [side.role, side.json])),
      ...{ files: [file], around, name: own(/^(strategy_?)?name$/i) },
      id: (own(/^(strategy_?)?(uu)?id$/i, UUID) ?? UUID.exec(file)?.[0])?.toLowerCase(),
    },
  ];
}

/** A source and the target beside it are one scheme, if most of what the target reads is the source's. */
function paired(schemes: Scheme[]): Scheme[] {
  const fits = ({ source, target: own, id }: Scheme, other?: Scheme): other is Scheme => {
    if (!source || own || !other?.target || other.source || (id && other.id && id !== other.id)) return false;
    const [read, given] = [placeholdersIn(other.target), rowNamesOf(source)];
    return 2 * read.filter((name) => given.some((known) => sameName(known, name))).length > read.length;
  };
  const left = new Set(schemes);
  for (const step of [1, -1]) {
    for (const [index, scheme] of schemes.entries()) {
      const other = schemes[index + step];
      if (!fits(scheme, other) || !left.delete(other)) continue;
      scheme.target = other.target;
      scheme.id ??= other.id;
      scheme.files = [...new Set([...scheme.files, ...other.files])];
      scheme.around.push(...other.around.map(([path, value]): [string, string] => [`target.${path}`, value]));
    }
  }
  return [...left];
}
