import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../activities/hub/migrations.js';

/** Of each released migration's SQL, without its line breaks and indents. */
const RELEASED = ['6f44a1750c29d090', '800d9e8466c76ad2', 'e0f3a30cfda611c8'];

test('released migrations stay as they were released', () => {
  const checksums = MIGRATIONS.map((steps) => hash('sha256', steps.join(' ').replace(/\s+/g, ' ')).slice(0, 16));
  expect(checksums.slice(0, RELEASED.length)).toEqual(RELEASED);
});
