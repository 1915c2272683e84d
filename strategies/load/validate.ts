import { z } from 'zod';
import { isMapping, suggest, valueAt, type Path, type Report } from '../problems.js';

/** Parses `value`, or reports in plain words all that is wrong with it. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, report: Report): T | undefined {
  const result = schema.safeParse(value);
  for (const issue of result.error?.issues ?? []) {
    const path = issue.path.filter((key) => typeof key !== 'symbol');
    const given = valueAt(value, ...path);
    // Beneath a shorthand the keys are implied, not missing.
    const isMissing = given === undefined && isMapping(valueAt(value, ...path.slice(0, -1)));
    const expected = schemaAt(schema, path);
    if (issue.code === 'unrecognized_keys') {
      const section = unwrap(expected);
      const known = section instanceof z.ZodObject ? Object.keys(section.shape) : [];
      for (const key of issue.keys) reportUnknownKey(path, key, valueAt(given, key), known, report);
    } else if (issue.code === 'invalid_key') {
      report(path, `This name cannot be used. ${issue.issues[0]?.message}`);
    } else if (isMissing && expected?.description) {
      report(path, `This key is missing. Add it: ${expected.description}`);
    } else if (issue.code === 'invalid_type') {
      report(
        path,
        issue.expected === 'array' ? 'Give a list of lists, as in [[a, b], [c]].' : 'Give a map of "key: value" lines.',
      );
    } else {
      report(path, issue.message);
    }
  }
  return result.data;
}

/** Only known keys go: in { orgs: 100,101 } YAML makes an empty key of 101, and that must be reported. */
export function withoutNulls(written: Record<string, unknown>, keys: string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(written).filter(([key, value]) => value !== null || !keys.includes(key)));
}

function reportUnknownKey(path: Path, key: string, value: unknown, known: string[], report: Report): void {
  // In { password: ab,cd } or { password:ab }, YAML makes a key of what is really a secret.
  if (value === null || /[:：]/.test(key)) {
    report(path, `An unknown key here has no value. Put ": " after each key, and quote a value that holds a comma.`);
  } else {
    report([...path, key], `Unknown key. ${suggest(key, known)}`);
  }
}

function schemaAt(schema: unknown, [key, ...rest]: Path): z.ZodType | undefined {
  if (key === undefined) return schema instanceof z.ZodType ? schema : undefined;
  const parent = unwrap(schema);
  if (parent instanceof z.ZodObject) return schemaAt(parent.shape[key], rest);
  return parent instanceof z.ZodRecord ? schemaAt(parent.valueType, rest) : undefined;
}

function unwrap(schema: unknown): unknown {
  if (schema instanceof z.ZodPipe) return unwrap(schema.out);
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodPrefault;
  return wraps ? unwrap(schema.unwrap()) : schema;
}
