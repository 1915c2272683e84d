// Everything that a command prints goes through here, where text from Kingdee or a database is kept from acting on the terminal.
import Table from 'cli-table3';
import { withoutSecrets } from '../activities/secrets.js';

export interface Streams {
  stdout: NodeJS.WritableStream;
  stderr: NodeJS.WritableStream & { isTTY?: boolean };
}

export interface Terminal {
  streams: Streams;
  /** Filled once the config is loaded. */
  secrets: string[];
  /** A command's result. */
  print(text: string): void;
  json(value: unknown): void;
  /** Progress, notices and errors. */
  say(text: string): void;
}

const CONTROLS = /(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function openTerminal(streams: Streams): Terminal {
  const clean = (text: string): string => `${withoutSecrets(text, terminal.secrets).replace(CONTROLS, escaped)}\n`;
  const terminal: Terminal = {
    streams,
    secrets: [],
    print: (text) => streams.stdout.write(clean(text)),
    json: (value) => streams.stdout.write(clean(JSON.stringify(value, null, 2))),
    say: (text) => streams.stderr.write(clean(text)),
  };
  return terminal;
}

/** A value on one line, so that it cannot pass for more of the report. */
export function oneLine(text: string, most = Infinity): string {
  const line = text.replace(/\n/g, '\\n').replace(CONTROLS, escaped);
  return line.length > most ? `${line.slice(0, most - 1).toWellFormed()}…` : line;
}

export const showValue = (value: string | null): string => (value === null ? 'NULL' : oneLine(value, 60));

const BORDERS = ['top', 'bottom'].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const NO_BORDERS = Object.fromEntries(
  [...BORDERS, 'left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid'].map((name) => [name, '']),
);

/** Aligned columns, also where cells hold Chinese. */
export function table(head: string[], rows: string[][], indent = ''): string {
  const style = { head: [], border: [], 'padding-left': 0, 'padding-right': 0 };
  const drawn = new Table({ head, style, chars: { ...NO_BORDERS, middle: '  ' } });
  for (const row of rows) drawn.push(row.map((cell) => oneLine(cell)));
  return drawn.toString().replace(/ +$/gm, '').replace(/^/gm, indent);
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(Math.round(milliseconds / 1000), 0);
  if (seconds < 100) return `${seconds} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}
