import { outcomes } from '../../activities/contract/catalogue/verdicts.js';
import { showZonedTime } from '../../activities/contract/times.js';
import { grouped, plural } from '../../activities/contract/words.js';
import { exportQuery, type Exported } from '../../activities/views/query/export.js';
import { FORMATS, type ExportOptions, type Query } from '../../activities/views/query/model.js';
import type { Invocation } from '../invocation.js';
import { endingOf, requireWritable, writeWhole } from '../out-file.js';
import { progressDisplay } from '../progress.js';
import { paragraph } from '../table.js';

interface Options extends Omit<Query, 'table'>, Pick<ExportOptions, 'raw'> {
  out: string;
  language?: ExportOptions['language'];
  json?: boolean;
}

export async function exportCommand(invocation: Invocation, table: string, options: Options): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config('hub');
  const { out: typed, language = config.language, raw, json, ...query } = options;
  const file = await requireWritable(invocation.cwd, typed, FORMATS);
  const format = endingOf(file) as ExportOptions['format'];
  const progress = progressDisplay(terminal);
  const onRows = terminal.streams.stderr.isTTY
    ? (rows: number): void => progress.show('rows', `${grouped(rows)} rows`, 0)
    : undefined;
  const result = await writeWhole(file, (out) =>
    exportQuery(invocation.hub(), config, { table, ...query }, out, { format, language, raw, onRows }),
  ).finally(() => progress.stop());

  const { rows, freshness, notes } = result;
  if (json) terminal.json({ file, rows, freshness, notes });
  else terminal.print(describe(file, result));
  for (const warning of freshness.warnings) terminal.say(paragraph(`Warning: ${warning.en}`));
}

function describe(file: string, { rows, freshness, notes }: Exported): string {
  const { sources, timeZone } = freshness;
  const states = sources.map(({ strategy, syncedAt, verdict }) => {
    const synced = syncedAt ? `last synced at ${showZonedTime(syncedAt, timeZone)}` : 'never synced';
    const judged = verdict && `${outcomes[verdict.outcome].en}, at ${showZonedTime(verdict.at, timeZone)}`;
    return `${strategy} was ${synced}. Last verdict: ${judged ?? 'none yet'}.`;
  });
  return [`Wrote ${plural(rows, 'row')} to ${file}.`, ...[...notes.map(({ en }) => en), ...states].map(paragraph)].join(
    '\n',
  );
}
