import { appendFileSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Fault } from '../../activities/runtime/fault.js';
import { AREAS } from '../../strategies/areas.js';
import { sameName, suggest } from '../../strategies/problems.js';
import { configJsonSchema } from '../../strategies/schema/json-schema.js';
import { SCHEMA_FILE, starterConfig, starterEnv, starterStrategies } from '../../strategies/starter.js';
import type { Invocation } from '../invocation.js';
import { writeNew } from '../write-new.js';

const EVERY_AREA = Object.keys(AREAS);

export function initCommand(invocation: Invocation, { area }: { area?: string[] }): void {
  const { terminal, configFile } = invocation;
  const areas = area && readAreas(area);
  const isNew = writeNew(configFile, starterConfig(areas));
  terminal.print([describeWrite(configFile, isNew), ...writeBesideConfig(dirname(configFile))].join('\n'));
  const name = basename(configFile);
  if (areas && !isNew) {
    return terminal.print(`\nAdd these under strategies in ${name}:\n\n${starterStrategies(areas).trimEnd()}`);
  }
  terminal.print(`
Next:
  1. Copy .env.example to .env, and fill it in. To practise: kdflow simulate --write
  2. In ${name}, remove the strategies of forms that you do not use. To list all there are: kdflow built-ins
  3. Try it all, writing nothing: kdflow check
  4. Create the tables, and keep the worker and the console running: kdflow start
  5. Load them: kdflow backfill --all (with --allow-empty, if some forms truly have no bills)`);
}

const describeWrite = (file: string, isNew: boolean): string =>
  isNew ? `Wrote ${file}` : `Kept ${file}, which was already there`;

/** The files that go with a config. Returns what it did. */
export function writeBesideConfig(folder: string): string[] {
  const files: [string, string][] = [
    [join(folder, '.env.example'), starterEnv],
    [join(folder, SCHEMA_FILE), `${JSON.stringify(configJsonSchema(), null, 2)}\n`],
  ];
  const written = files.map(([file, content]) => describeWrite(file, writeNew(file, content)));
  return [...written, ignoreEnv(join(folder, '.gitignore'))];
}

/** By their English or their Chinese names, with spaces or commas between. */
export function readAreas(given: string[]): string[] {
  const words = given.flatMap((text) => text.split(/[\s,，、]+/)).filter(Boolean);
  const chosen = (words.length > 0 ? words : ['']).flatMap((word) => {
    if (sameName(word, 'all') || word === '全部') return EVERY_AREA;
    const area = EVERY_AREA.find((name) => sameName(name, word) || AREAS[name] === word);
    if (!area) throw new Fault('BadRequest', `There is no area "${word}". ${suggest(word, [...EVERY_AREA, 'all'])}`);
    return area;
  });
  return EVERY_AREA.filter((area) => chosen.includes(area));
}

/** Has git ignore .env, which holds the secrets. Returns what it did. */
function ignoreEnv(file: string): string {
  if (writeNew(file, '.env\n')) return `Wrote ${file}`;
  try {
    if (/^\/?\.env$/m.test(readFileSync(file, 'utf8'))) return `Kept ${file}, which was already there`;
    appendFileSync(file, '\n.env\n');
    return `Added .env to ${file}`;
  } catch (error) {
    throw new Fault('BadRequest', `.env cannot be added to ${file}: ${(error as Error).message}`);
  }
}
