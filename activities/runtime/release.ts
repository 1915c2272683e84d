// Which kdflow this is. Owners and slices replay only on the code that began them, so each release has a task queue of
// its own for them.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Config } from '../../strategies/model.js';
import { RELEASE_MARK } from '../contract/signals.js';

/** What the workflow bundle is made from. The bundle itself differs with where its packages were installed. */
const WORKFLOW_CODE = ['dist/workflows', 'dist/activities/contract'];

let release: string | undefined;

/** The package's version and a digest of the workflows' code, such as `0.3.0-1f2e3d4c`. */
export function thisRelease(): string {
  if (release) return release;
  const require = createRequire(import.meta.url);
  const root = dirname(require.resolve('kdflow/package.json'));
  const { version } = require('kdflow/package.json') as { version: string };
  const texts = WORKFLOW_CODE.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.js'))
      .map((file) => readFileSync(join(root, folder, file), 'utf8')),
  );
  return (release = `${version}-${createHash('sha256').update(texts.sort().join()).digest('hex').slice(0, 8)}`);
}

export const releaseQueue = ({ temporal }: Config): string => temporal.taskQueue + RELEASE_MARK + thisRelease();
