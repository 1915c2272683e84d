// A table's columns, their values, and changes to them.
import type { VNode } from 'preact';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import {
  describeMirror,
  factsOfColumn,
  findColumn,
  labelOf,
  withoutIds,
  type DescribedTable,
} from '../../../activities/display/columns.js';
import { isLineNumber, rowWords } from '../../../activities/display/rows.js';
import { formatOf, type RowValues } from '../../../activities/display/values.js';
import { columnsThatDiffer, type Cells, type Change } from '../../../activities/journal/store.js';
import type { Mirror, Strategy } from '../../../strategies/model.js';
import { useVisit } from '../visit.js';
import { changes as words } from '../words/bills.js';
import { Value } from './parts.js';

interface Field {
  table: DescribedTable;
  /** A column's, or a Kingdee field's. */
  name: string;
}

type Entry = Pick<Change, 'rowKey' | 'action' | 'old' | 'new'> & { line?: string | null };

const LINES_SHOWN = 20;
const NO_TABLE: DescribedTable = { source: '', columns: {} };

export const tableOf = (strategy?: Strategy): DescribedTable =>
  strategy?.kind === 'mirror' ? describeMirror(strategy) : NO_TABLE;

export function FieldName({ table, name }: Field): VNode {
  const { t, language } = useVisit();
  const column = findColumn(table, name);
  // An engineer who reads English is shown the name that was asked for.
  const isNamed = language === 'en' && typeof factsOfColumn(table, column ?? '').label !== 'object';
  return <span title={name}>{isNamed || !column ? name : t(labelOf(table, column))}</span>;
}

/** Unless `exact`, a time is shown to the second. */
export function Cell({
  table,
  name,
  of,
  row,
  exact,
}: Field & { of?: string | null; row?: RowValues; exact?: boolean }): VNode {
  const { t } = useVisit();
  const column = findColumn(table, name) ?? name;
  const shown = t(formatOf(table, column).text(of, row) ?? '');
  const isTime = !exact && factsOfColumn(table, column).type === 'datetime';
  return <Value of={isTime ? shown.replace(/(?<=:\d\d)\.\d+$/, '') : shown} />;
}

/** A line's number, a row's name, or else its id. */
export function RowName({ name, rowKey }: { name?: string | null; rowKey: string }): VNode {
  return <Value of={useVisit().t(rowWords(name, rowKey))} />;
}

/** What a line that came or went is about, and what it adds to the totals. */
function Gist({ mirror, row }: { mirror: Mirror; row: Cells }): VNode {
  const table = describeMirror(mirror);
  const subject = mirror.columns.find(({ name, from }) => /\.FName$/i.test(from) && !mirror.header.includes(name));
  const sums = Object.keys(mirror.totals.sums).filter((name) => Number(row[name]));
  return (
    <span class="aside">
      {subject && row[subject.name] && <Value of={row[subject.name]} />}
      {sums.map((name) => [
        ' · ',
        <FieldName table={table} name={name} />,
        ' ',
        <Cell table={table} name={name} of={row[name]} row={row} />,
      ])}
    </span>
  );
}

interface EditsProps {
  strategy: Strategy;
  entries: Entry[];
  /** What is known of the bill's other cells, such as its currency. */
  row?: RowValues;
}

/** What one job did to one bill. Every line's entry repeats a change to the header, which is shown once. */
export function Edits({ strategy, entries, row }: EditsProps): VNode {
  const { t } = useVisit();
  const table = tableOf(strategy);
  const changed = entries.filter(({ action }) => action === 'changed');
  const changesOf = ({ old, new: now }: Entry): string[] => withoutIds(table, columnsThatDiffer(now!, old!));
  const holding = (name: string): Entry[] => changed.filter((entry) => Object.hasOwn(entry.new!, name));
  const rows = new Set(changed.map(({ rowKey }) => rowKey)).size;
  // A rename's entry also has the code or the name that stayed.
  const recordOf = (entry: Entry): string[] =>
    Object.entries(entry.new!).flatMap(([name, value]) =>
      value && value === entry.old![name] && factsOfColumn(table, name).type === 'text' ? value : [],
    );
  const isShared = (name: string): boolean =>
    factsOfColumn(table, name).header === true &&
    holding(name).every(
      ({ old, new: now }, _, [first]) => old![name] === first!.old![name] && now![name] === first!.new![name],
    ) &&
    new Set(holding(name).map(({ rowKey }) => rowKey)).size === rows;
  // A row of balances has a name, though all its columns count as the header's.
  const isNamed = entries.some(({ line }) => line && !isLineNumber(line));
  const shared = isNamed ? [] : [...new Set(changed.flatMap(changesOf))].filter(isShared);

  // A row that is its own bill has been named already.
  const hasLines = strategy.kind !== 'mirror' || strategy.source.lineKey !== undefined;
  const part = (title: Text, entry: Entry, names: string[]): VNode[] =>
    names.map((name) => (
      <li>
        <span class="aside">
          {hasLines && [<Value of={t(title)} />, ' · ']}
          <FieldName table={table} name={name} />
        </span>{' '}
        <del>
          <Cell table={table} name={name} of={entry.old![name]} row={{ ...row, ...entry.old }} />
        </del>
        {' → '}
        <ins>
          <Cell table={table} name={name} of={entry.new![name]} row={{ ...row, ...entry.new }} />
        </ins>
        {recordOf(entry).length > 0 && <span class="aside"> {recordOf(entry).join(' ')}</span>}
      </li>
    ));
  const lines = entries.flatMap((entry): VNode[][] => {
    const title = rowWords(entry.line, entry.rowKey);
    if (entry.action !== 'changed') {
      const cells = entry.old ?? entry.new;
      return [
        [
          <li>
            <span class="aside">{hasLines && <Value of={t(title)} />}</span> {t(words[entry.action])}{' '}
            {cells && strategy.kind === 'mirror' && <Gist mirror={strategy} row={cells} />}
          </li>,
        ],
      ];
    }
    const own = changesOf(entry).filter((name) => !shared.includes(name));
    return own.length > 0 ? [part(title, entry, own)] : [];
  });
  return (
    <ul>
      {shared.map((name) => part(words.header, holding(name)[0]!, [name]))}
      {lines.slice(0, LINES_SHOWN)}
      {lines.length > LINES_SHOWN && <li class="aside">{t(words.moreLines(lines.length - LINES_SHOWN))}</li>}
    </ul>
  );
}
