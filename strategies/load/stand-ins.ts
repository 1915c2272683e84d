// Lets a config load on a machine that lacks the variables of systems which the command never calls.
import { isMapping, valueAt } from '../problems.js';
import { substitute, type Environment } from './environment.js';

/** The systems that a command calls. */
export type Needs = 'all' | 'hub' | 'nothing';

const WORDS = 'kdflow-stand-in';
/** By key. Any other key of an unneeded system has a default, or is optional. */
const STAND_INS: Record<string, string> = {
  ...Object.fromEntries(
    'username acctId accountId tenantId appId appSecret password user database certFile keyFile'
      .split(' ')
      .map((key) => [key, WORDS]),
  ),
  host: 'localhost',
  secret: `whsec_${Buffer.from(WORDS.repeat(2)).toString('base64')}`,
  url: 'https://localhost',
};
const DATABASES = ['mysql', 'postgres', 'sqlserver'];
/** The other sections decide what is in the hub, or are of no system. */
const OF_SYSTEMS = ['connections', 'temporal', 'console', 'webhook', 'metrics', 'trigger'];

/** Replaces each value whose variable is not set, unless the command needs it. */
export function withStandIns(written: unknown, variables: Environment, needs: Needs): unknown {
  if (needs === 'all' || !isMapping(written)) return written;
  const filled = substitute(written, variables, () => undefined);
  const typeOf = (connection?: string): string =>
    String(valueAt(filled, 'connections', connection ?? '', 'type')).toLowerCase();
  const hub = valueAt(filled, 'hub');
  // As in a copy of .env.example, or in a build that is not trusted with its secrets.
  const given = new Map([...variables].filter(([, value]) => value));

  function isNeeded([section, key]: string[]): boolean {
    if (section === 'temporal') return needs === 'hub' && key === 'taskQueue';
    if (section === 'connections') return needs === 'hub' && typeOf(key) === 'mysql' && (hub ?? key) === key;
    return !OF_SYSTEMS.includes(section!);
  }

  function replace(value: unknown, path: string[]): unknown {
    if (isMapping(value)) {
      // A key that loses its value stays, so that a misspelt one is still reported.
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replace(item, [...path, key])]));
    }
    if (isNeeded(path)) return value;
    const key = path.at(-1)!;
    // It is a file of the workers' machine.
    if (key === 'caFile' && needs === 'hub') return undefined;
    let isUnset = false;
    substitute(value, given, () => (isUnset = true));
    if (!isUnset) return value;
    const type = path[0] === 'connections' ? typeOf(path[1]) : '';
    if (key === 'url' && DATABASES.includes(type)) return `${type}://${WORDS}@localhost/${WORDS}`;
    // The keys under a connection's headers and success are the user's own.
    if (type && path.length > 3) return WORDS;
    return Object.hasOwn(STAND_INS, key) ? STAND_INS[key] : undefined;
  }
  return replace(written, []);
}
