import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { pages } from './manual.js';

const proseOf = (page: string) => readFileSync(page, 'utf8').replace(/```.*?```/gs, '');

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );

const links = pages.flatMap((page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    page,
    to: path ? join(dirname(page), path) : page,
    anchor,
  })),
);

test('every link in the manual leads to a file, and to a heading in it', () => {
  expect(links.filter(({ to, anchor }) => !existsSync(to) || (anchor && !anchorsOf(to).includes(anchor)))).toEqual([]);
});

test('the README leads to every page', () => {
  const reached = links.filter(({ page }) => page.endsWith('README.md')).map(({ to }) => to);
  expect(pages.filter((page) => page.startsWith('docs/') && !reached.includes(page))).toEqual([]);
});
