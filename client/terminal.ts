// Everything that a command prints goes through here, where text from Kingdee or a database is kept from acting on the terminal.
import { withoutControls } from '../activities/contract/words.js';
import { withoutSecrets } from '../activities/runtime/secrets.js';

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
  /** JSON that holds a table's values. They stay exact, even one that happens to contain a secret's text. */
  data(value: unknown): void;
  /** Progress, notices and errors. */
  say(text: string): void;
}

export function openTerminal(streams: Streams): Terminal {
  const clean = (text: string): string => `${withoutControls(withoutSecrets(text, terminal.secrets))}\n`;
  const terminal: Terminal = {
    streams,
    secrets: [],
    print: (text) => streams.stdout.write(clean(text)),
    json: (value) => streams.stdout.write(clean(JSON.stringify(value, null, 2))),
    data: (value) => streams.stdout.write(`${withoutControls(JSON.stringify(value, null, 2))}\n`),
    say: (text) => streams.stderr.write(clean(text)),
  };
  return terminal;
}
