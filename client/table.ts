// Tables and lists that fit the terminal. No text is left out, and no id is broken.
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { oneLine } from '../activities/contract/words.js';
import { screenWidth } from './usage.js';

const GAP = '  ';
/** A cell up to this wide stays on one line. Prose in a narrower column is hard to read, so it goes under its row. */
const LEAST_FOR_PROSE = 32;
/** Records are worth more side by side than unwrapped. */
const LEAST_FOR_A_RECORD = 12;

/** Chinese may break anywhere; these may not. */
const WORDS = /[!-~]+/g;
const widest = (widths: number[]): number => widths.reduce((most, width) => Math.max(most, width), 0);
const sum = (widths: number[]): number => widths.reduce((total, width) => total + width, 0);

function wrap(text: string, width: number): string[] {
  if (stringWidth(text) <= width) return [text];
  // Chinese has no spaces, so an id inside a long run of it starts a line, where the cut cannot reach it.
  const marked = text.replace(/\S+/g, (run) =>
    stringWidth(run) > width ? run.replace(/(?<![!-~])(?=[!-~]{4})/g, '\n') : run,
  );
  return wrapAnsi(marked, width, { hard: true }).split('\n').filter(Boolean);
}

/** `text` after `label`, with its further lines under its first. */
export function hanging(label: string, text: string): string {
  const indent = stringWidth(label);
  return label + wrap(oneLine(text), screenWidth() - indent).join(`\n${' '.repeat(indent)}`);
}

/** Its further lines are indented. */
export const paragraph = (text: string): string => hanging(GAP, text).slice(GAP.length);

/** The widths of as many columns, from the left, as there is room for. */
function layOut(head: string[], rows: string[][], room: number, least: number): number[] {
  const leastWidth = (cell: string): number =>
    widest([Math.min(stringWidth(cell), least), ...(cell.match(WORDS) ?? []).map(({ length }) => length)]);
  const cellsOf = (column: number): string[] => rows.map((row) => row[column] ?? '');
  const wanted = head.map((title, column) => widest([title, ...cellsOf(column)].map((cell) => stringWidth(cell))));
  const widths = head.map((title, column) =>
    widest([...title.split(' ').map((word) => stringWidth(word)), ...cellsOf(column).map(leastWidth)]),
  );
  const spare = (): number => room - sum(widths) - GAP.length * (widths.length - 1);
  while (widths.length > 1 && spare() < 0) widths.pop();
  if (spare() < 0) return [room];

  // Those that lack the least are served first, and the others share what is left.
  const lack = (column: number): number => wanted[column]! - widths[column]!;
  const needy = [...widths.keys()].sort((a, b) => lack(a) - lack(b));
  for (const [served, column] of needy.entries())
    widths[column]! += Math.min(lack(column), Math.floor(spare() / (needy.length - served)));
  return widths;
}

/** Long cells wrap. Columns that still find no room go under their row, so put the longest last. */
export function table(head: string[], rows: string[][], indent = '', least = LEAST_FOR_PROSE): string {
  const [titles, ...cells] = [head, ...rows].map((row) => row.map((cell) => oneLine(cell))) as [
    string[],
    ...string[][],
  ];
  const widths = layOut(titles, cells, screenWidth() - indent.length, least);

  function across(row: string[]): string[] {
    const columns = widths.map((width, column) => wrap(row[column] ?? '', width));
    return Array.from({ length: widest(columns.map(({ length }) => length)) }, (_, line) => {
      const parts = columns.map((lines) => lines[line] ?? '');
      const padded = parts.map((part, column) => part + ' '.repeat(Math.max(widths[column]! - stringWidth(part), 0)));
      return (indent + padded.join(GAP)).trimEnd();
    });
  }
  const under = (row: string[]): string[] =>
    row.flatMap((cell, column) =>
      column < widths.length || cell === '' ? [] : hanging(`${indent}${GAP}${titles[column]}: `, cell),
    );
  return [...across(titles), ...cells.flatMap((row) => [...across(row), ...under(row)])].join('\n');
}

/** Records side by side, a line for each field. Those with no room get further tables, which leave out unset lines. */
export function upright(head: string[], rows: (string | undefined)[][], indent = ''): string {
  const part = (from: number, to: number): [string[], string[][]] => {
    const cellsOf = (row: (string | undefined)[]): string[] =>
      [row[0], ...row.slice(from, to)].map((cell) => cell ?? '');
    return [cellsOf(head), rows.filter((row) => row.slice(from, to).some((cell) => cell !== undefined)).map(cellsOf)];
  };
  const fits = (from: number, to: number): boolean =>
    layOut(...part(from, to), screenWidth() - indent.length, LEAST_FOR_A_RECORD).length > to - from;
  const tables: string[] = [];
  for (let from = 1, to = 2; from < head.length; from = to++) {
    while (to < head.length && fits(from, to + 1)) to++;
    tables.push(table(...part(from, to), indent, LEAST_FOR_A_RECORD));
  }
  return tables.join('\n\n');
}
