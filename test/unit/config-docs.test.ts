import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { Ajv } from 'ajv';
import { format, resolveConfig } from 'prettier';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { builtInNames, builtInText } from '../../strategies/built-ins.js';
import { configJsonSchema } from '../../strategies/schema/json-schema.js';
import { starterConfig } from '../../strategies/starter.js';
import { CONNECTIONS, load, withStrategies } from './config-files.js';
import { pages } from './manual.js';

const read = (file: string) => readFileSync(file, 'utf8');

/** Every ```yaml block is a config; other YAML is fenced as ```yml. */
const examples = pages.flatMap((page) =>
  [...read(page).matchAll(/^( *)```yaml\n(.*?)^\1```/gms)].map(([, indent, block], index) => ({
    name: `${page} #${index + 1}`,
    yaml: block!.replace(new RegExp(`^${indent}`, 'gm'), ''),
  })),
);

/** An example may leave out any of the connections erp, cloud, warehouse and stores. */
function completed(yaml: string) {
  const [, own] = /^connections:.*\n((?:(?: .*)?\n)*)/m.exec(yaml) ?? [];
  if (own === undefined) return CONNECTIONS + yaml;
  const isGiven = (line: string) =>
    own.includes(line.slice(0, line.indexOf(':') + 1)) || [line, own].every((text) => text.includes('type: mysql'));
  const missing = CONNECTIONS.split(/^/m)
    .slice(1)
    .filter((line) => !isGiven(line));
  return yaml.replace(/^connections:.*\n/m, (heading) => heading + missing.join(''));
}

function surroundings(yaml: string) {
  const valueOf = (name: string) =>
    name.endsWith('URL')
      ? `${/^(M[SY]SQL|POSTGRES)/.exec(name)?.[0].concat('://u:p@') ?? 'https://'}example.com/k3cloud`
      : 'x'.repeat(32);
  const names = [...yaml.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name!);
  const pems = yaml.match(/[\w-]+\.(pem|crt)\b/g) ?? [];
  return {
    env: Object.fromEntries(names.map((name) => [name, valueOf(name)])),
    files: Object.fromEntries(pems.map((name) => [name, rootCertificates[0]!])),
  };
}

const isValid = new Ajv({ allowUnionTypes: true }).compile(configJsonSchema());
/** An editor reads an unquoted ${NAME} inside braces as a syntax error, whatever the schema. */
const editorAccepts = (yaml: string) =>
  isValid(parse(yaml.replace(/(?<=: )\$\{\w+\}/g, '"$&"'), { logLevel: 'error' }));

describe('the manual', () => {
  it.each(examples)('has an example that loads and that editors accept: $name', ({ yaml }) => {
    expect(load(completed(yaml), surroundings(yaml)).hub.type).toBe('mysql');
    expect(editorAccepts(completed(yaml))).toBe(true);
  });

  it('names every key in the reference', () => {
    const keys = new Set<string>();
    JSON.stringify(configJsonSchema(), (key, value) => {
      if (key === 'properties') for (const name of Object.keys(value)) keys.add(name);
      return value;
    });
    expect(keys).toContain('appSecret');
    expect(
      [...keys].filter(
        (key) => !new RegExp(`[\`.]${key.replace('$', '\\$')}\``).test(read('docs/reference/configuration.md')),
      ),
    ).toEqual([]);
  });
});

describe('the JSON Schema', () => {
  it('is current in kdflow.schema.json (vitest --update writes it)', async () => {
    const options = { ...(await resolveConfig('kdflow.schema.json')), parser: 'json' };
    await expect(await format(JSON.stringify(configJsonSchema()), options)).toMatchFileSnapshot(
      '../../kdflow.schema.json',
    );
  });

  it.each(builtInNames())('accepts the built-in %s written out', (name) => {
    const lines = builtInText(name).split('\n');
    expect(editorAccepts(withStrategies('s:', '  from: erp', ...lines.map((line) => `  ${line}`)))).toBe(true);
  });

  it.each([
    starterConfig(),
    CONNECTIONS.replace('acctId: a1', 'acctId: 6512e34, sessions: ${N}, auth: ${AUTH}'),
    withStrategies('t: { use: materials, from: erp, orgs: 001, since: 20260301, reconcile: manual, filter: null }'),
    withStrategies('t: { use: transfer-in, from: erp, columns: { a: {{FA.FNumber}}, b: null, FQty: { scale: 2 } } }'),
  ])('accepts what users write (%#)', (yaml) => {
    expect(editorAccepts(yaml)).toBe(true);
  });

  it.each([
    `${CONNECTIONS}strategys: {}`,
    CONNECTIONS.replace('acctId: a1', 'acctId: a1, sessions: many'),
    withStrategies('t: { use: transfer-in, from: erp, shedule: manual }'),
    withStrategies('t: { use: transfer-in, from: erp, columns: { a: { from: FA, type: money } } }'),
  ])('marks a mistake (%#)', (yaml) => {
    expect(editorAccepts(yaml)).toBe(false);
  });
});
