import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../activities/hub/migrations.js';

/** Of each released migration's SQL, without its line breaks and indents. */
const RELEASED = ['6f44a1750c29d090', '800d9e8466c76ad2', '233204b21c5021e6'];

test('released migrations stay as they were released', () => {
  // A function's text depends on what compiled it.
  const texts = MIGRATIONS.map((steps) => steps.filter((step) => typeof step === 'string').join(' '));
  const checksums = texts.map((text) => hash('sha256', text.replace(/\s+/g, ' ')).slice(0, 16));
  expect(checksums.slice(0, RELEASED.length)).toEqual(RELEASED);
});
