import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { oneLine, plural } from '../../activities/contract/words.js';
import { Fault } from '../../activities/runtime/fault.js';
import { kindOf } from '../../activities/targets/index.js';
import { PREVIEW_LIMITS, type Preview } from '../../activities/targets/kind.js';
import { chooseOne } from '../choose.js';
import type { Invocation } from '../invocation.js';
import { table, upright } from '../table.js';
import type { Terminal } from '../terminal.js';

/** A table has more columns than a screen, so its rows are shown upright, a few side by side. */
const SIDE_BY_SIDE = 3;
const WIDEST_VALUE = 32;

interface Options {
  limit?: number;
  bill?: string;
  json?: boolean;
}

export function previewCommand(invocation: Invocation, typed: string, options: Options): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config();
  const strategy = chooseOne(config, typed);
  if (strategy.kind === 'keep-alive')
    throw refuse(`${strategy.name} writes nothing. Try it with: kdflow check ${strategy.name}`);
  if ((options.limit ?? 0) > PREVIEW_LIMITS.most)
    throw refuse(`A preview shows at most ${plural(PREVIEW_LIMITS.most, 'row')}.`);
  if (options.bill?.trim() === '') throw refuse('--bill needs a bill number.');
  return withLocalSystems(config, async (systems) => {
    const asked = { limit: options.limit, billNumber: options.bill?.trim() };
    const preview = await kindOf(strategy).preview(systems, strategy, asked);
    if (options.json) terminal.json(preview.json);
    else show(terminal, preview);
  });
}

const refuse = (message: string): Fault => new Fault('BadRequest', message);

function show(terminal: Terminal, { written, list, notes }: Preview): void {
  const { name = '', columns = [], rows = [] } = written ?? {};
  for (let first = 0; first < rows.length; first += SIDE_BY_SIDE) {
    const some = rows.slice(first, first + SIDE_BY_SIDE);
    const head = [name, ...some.map((_, index) => `Row ${first + index + 1}`)];
    const lines = columns.map((column, at) => [column, ...some.map((row) => oneLine(row[at] ?? 'NULL', WIDEST_VALUE))]);
    terminal.print(`${upright(head, lines)}\n`);
  }
  if (list.lines.length > 0) terminal.print(`${table(list.head, list.lines)}\n`);
  for (const note of notes) terminal.print(oneLine(note));
}
