import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { zoneOf } from '../../activities/contract/times.js';
import { oneLine, plural, showValue } from '../../activities/contract/words.js';
import { Fault } from '../../activities/runtime/fault.js';
import { auditedSourceOf } from '../../activities/sources/index.js';
import type { AuditedSource } from '../../activities/sources/source.js';
import type { Systems } from '../../activities/systems.js';
import { mapSample, readSample } from '../../activities/targets/mysql/preview.js';
import { previewWriteback } from '../../activities/targets/writeback/inspect.js';
import type { Mirror, Writeback, WritebackStep } from '../../strategies/model.js';
import { chooseOne } from '../choose.js';
import { examples, positiveInteger, type Commands } from '../invocation.js';
import { table, upright } from '../table.js';
import type { Terminal } from '../terminal.js';

/** A table has more columns than a screen, so its rows are shown upright, a few side by side. */
const SIDE_BY_SIDE = 3;
const WIDEST_VALUE = 32;
const LIMITS = { rows: SIDE_BY_SIDE, changes: 20, most: 10_000 };

interface Options {
  limit?: number;
  bill?: string;
  json?: boolean;
}

export const previewCommand: Commands = (program, invocation) => {
  program
    .command('preview')
    .description('Show a few rows as they would be written. Needs no Temporal, and writes nothing')
    .argument('<strategy>')
    .option(
      '--limit <n>',
      `how many (default: ${LIMITS.rows} rows, or ${LIMITS.changes} changes for each step of a write-back)`,
      positiveInteger,
    )
    .option('--bill <number>', 'the rows of this bill')
    .option('--json', 'print the rows as JSON, with values uncut')
    .addHelpText(
      'after',
      examples(
        'kdflow preview transfer-out',
        'kdflow preview transfer-out --bill FBDC000123',
        'kdflow preview users --limit 50 --json',
      ),
    )
    .action((typed: string, options: Options) => {
      const { terminal } = invocation;
      const config = invocation.config();
      const strategy = chooseOne(config, typed);
      if (strategy.kind === 'keep-alive')
        throw refuse(`${strategy.name} writes nothing. Try it with: kdflow check ${strategy.name}`);
      if (strategy.kind === 'push') throw refuse(`Preview its mirror: kdflow preview ${strategy.mirror}`);
      if ((options.limit ?? 0) > LIMITS.most) throw refuse(`A preview shows at most ${plural(LIMITS.most, 'row')}.`);
      if (options.bill?.trim() === '') throw refuse('--bill needs a bill number.');
      return withLocalSystems(config, (systems) =>
        strategy.kind === 'mirror'
          ? showMirror(terminal, systems, strategy, options)
          : showWriteback(terminal, systems, strategy, options),
      );
    });
};

const refuse = (message: string): Fault => new Fault('BadRequest', message);

async function showMirror(terminal: Terminal, systems: Systems, mirror: Mirror, options: Options): Promise<void> {
  const billNumber = options.bill?.trim();
  const limit = options.limit ?? (billNumber ? LIMITS.most : LIMITS.rows);
  const sample = await readSample(systems, mirror, { rows: limit, billNumber });
  const { columns, rows, letters, notes } = await mapSample(systems.hub, mirror, sample);
  if (sample.rows === 0) {
    const which = billNumber ? ` for ${billNumber}. Check the number,` : '. Check';
    notes.push(`Kingdee gives no rows${which} the strategy's filter and the Kingdee user's permissions.`);
  }
  if (sample.absentFields.length > 0) {
    notes.push(
      `The tenant lacks these optional fields, so their columns stay empty: ${sample.absentFields.join(', ')}.`,
    );
  }
  if (options.json) {
    const named = rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
    return terminal.json({ table: mirror.table, rows: named, deadLetters: letters, notes });
  }

  for (let first = 0; first < rows.length; first += SIDE_BY_SIDE) {
    const some = rows.slice(first, first + SIDE_BY_SIDE);
    const head = [mirror.table, ...some.map((_, index) => `Row ${first + index + 1}`)];
    const cells = (index: number): string[] => some.map((row) => oneLine(row[index] ?? 'NULL', WIDEST_VALUE));
    terminal.print(
      `${upright(
        head,
        columns.map((name, index) => [name, ...cells(index)]),
      )}\n`,
    );
  }
  if (letters.length > 0) {
    const lines = letters.map(({ kind, billNumber, rowKey, column, value, reason }) => {
      return [kind, billNumber ?? '', rowKey, column ?? '', showValue(value), reason];
    });
    terminal.print(`${table(['Dead letter', 'Bill', 'Key', 'Column', 'Value', 'Reason'], lines)}\n`);
  }
  for (const note of notes) terminal.print(oneLine(note));
  if (rows.length > 0 && mirror.columns.some(({ type }) => type === 'datetime'))
    terminal.print(`Times are in ${zoneOf(systems.config, [mirror])}.`);
  terminal.print(`${plural(sample.rows, 'row')} read. Nothing was written.`);
}

async function showWriteback(
  terminal: Terminal,
  systems: Systems,
  strategy: Writeback,
  options: Options,
): Promise<void> {
  const { bill, limit = LIMITS.changes } = options;
  const sourceOf = (step: WritebackStep): AuditedSource => auditedSourceOf(systems, strategy, step);
  const changes = await previewWriteback(systems, strategy, sourceOf, limit, bill?.trim());
  if (options.json) return terminal.json({ changes });
  const lines = changes.map((b) => [b.step, ...[b.billNumber, b.key, b.old, b.new].map(showValue), b.action]);
  terminal.print(
    changes.length > 0
      ? `${table(['Step', 'Bill', 'Key', 'Has', 'Would have', 'Action'], lines)}\n`
      : `There is nothing to change for ${bill ? 'that bill, if it was' : 'the bills'} audited in the last ${plural(strategy.days, 'day')}.`,
  );
  terminal.print('Nothing was written.');
}
