import { z } from 'zod';
import { isMapping } from '../problems.js';
import { connectionSchemas } from './connection-schema.js';
import { sections } from './schema.js';
import { strategySchemas } from './strategy-schema.js';

type JsonSchema = Record<string, unknown>;

/** The JSON Schema of a config file as users write it, for editors. The loader checks more than this can. */
export function configJsonSchema(): JsonSchema {
  const strategy = { anyOf: Object.values(strategySchemas).map((schema) => asOverrides(convert(schema))) };
  const connection = { anyOf: Object.values(connectionSchemas).map(convert) };
  const top = convert(z.strictObject(sections));
  const entries: Record<string, JsonSchema> = { connections: connection, strategies: strategy };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'kdflow configuration',
    ...top,
    properties: mapValues(top.properties, (section, key) =>
      orNull(entries[key] ? { ...section, additionalProperties: entries[key] } : section),
    ),
  };
}

function convert(schema: z.ZodType): JsonSchema {
  const json: JsonSchema = z.toJSONSchema(schema, { target: 'draft-7', io: 'input' });
  delete json.$schema;
  return rewrite(json, (key, node) => {
    // Names are checked by the loader, and an editor may read 001 as a number.
    if (key === 'propertyNames') return undefined;
    if (!isMapping(node) || !node.shorthand) return node;
    const { shorthand, description, default: preset, ...full } = node;
    return { description, default: preset, anyOf: [shorthand, full] };
  });
}

/** A built-in may supply any key but `from`, and null unsets one. */
function asOverrides(strategy: JsonSchema): JsonSchema {
  const partial = rewrite(strategy, (key, node) => (key === 'required' && Array.isArray(node) ? undefined : node));
  return { ...partial, properties: mapValues(partial.properties, orNull), required: ['from'] };
}

function orNull({ description, ...schema }: JsonSchema): JsonSchema {
  return { description, anyOf: [schema, { type: 'null' }] };
}

/** Applies `change` to every value inside a schema, the innermost first. Undefined removes one. */
function rewrite(schema: JsonSchema, change: (key: string, node: unknown) => unknown): JsonSchema {
  return JSON.parse(JSON.stringify(schema), change) as JsonSchema;
}

function mapValues(schemas: unknown, change: (schema: JsonSchema, key: string) => JsonSchema): JsonSchema {
  const entries = Object.entries(schemas as Record<string, JsonSchema>);
  return Object.fromEntries(entries.map(([key, schema]) => [key, change(schema, key)]));
}
