import { readdirSync } from 'node:fs';

/** The path of every page that users read. */
export const pages = [
  ...readdirSync('.'),
  ...readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`),
].filter((path) => path.endsWith('.md'));
