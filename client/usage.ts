// What the help and the exit status are made of. `kdflow --help` waits for whatever this file imports.

export const EXIT = { done: 0, failed: 1, usage: 2 } as const;

/** Past this many strategies, all that is in order would fill pages, and hide what is not. */
export const MOST_IN_FULL = 6;

const NARROWEST_SCREEN = 80;

/** COLUMNS also widens what goes to a pipe. */
export const screenWidth = (): number =>
  Math.max(Number(process.env.COLUMNS) || process.stdout.columns || 0, NARROWEST_SCREEN);

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
