// A strategy's columns, their values, and changes to them.
import type { VNode } from 'preact';
import { spellCode } from '../../../activities/contract/catalogue/codes.js';
import { sourceOf } from '../../../activities/months/workbook/titles.js';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { columnsThatDiffer, type Change } from '../../../activities/journal/store.js';
import type { Column, Strategy } from '../../../strategies/model.js';
import { useVisit } from '../visit.js';
import { changes as words } from '../words.js';
import { decimal, Value } from './parts.js';

interface Field {
  strategy: Strategy;
  /** A column's, or a Kingdee field's. */
  name: string;
}

type Entry = Pick<Change, 'rowKey' | 'action' | 'old' | 'new'> & { line?: string | null };

const LINES_SHOWN = 20;

function columnOf({ strategy, name }: Field): Column | undefined {
  const columns = strategy.kind === 'mirror' ? strategy.columns : [];
  return columns.find((column) => column.name === name) ?? columns.find(({ from }) => from === name);
}

/** Labels are Kingdee's own, in Chinese. */
export function FieldName(field: Field): VNode {
  const label = useVisit().language === 'zh' && columnOf(field)?.label;
  return <span title={field.name}>{label || field.name}</span>;
}

export function Cell({ of, ...field }: Field & { of?: string | null }): VNode {
  const { t } = useVisit();
  const { type, from = field.name } = columnOf(field) ?? {};
  const code = spellCode(from, of, sourceOf(field.strategy));
  if (code) return <Value of={t(code)} />;
  const time = (text: string): string => text.replace(/^([\d-]{10})T/, '$1 ').replace(/( 00:00:00)?(\.0+)?$/, '');
  return (
    <Value of={of && (type === 'decimal' ? decimal(of) : type === 'datetime' || type === 'date' ? time(of) : of)} />
  );
}

/** What one job did to one bill. Every line's entry repeats a change to the header, which is shown once. */
export function Edits({ strategy, entries }: { strategy: Strategy; entries: Entry[] }): VNode {
  const { t } = useVisit();
  const changed = entries.filter(({ action }) => action === 'changed');
  const changesOf = ({ old, new: now }: Entry): string[] => columnsThatDiffer(now!, old!);
  const holding = (name: string): Entry[] => changed.filter((entry) => Object.hasOwn(entry.new!, name));
  const rows = new Set(changed.map(({ rowKey }) => rowKey)).size;
  // A rename's entry also has the code or the name that stayed.
  const recordOf = (entry: Entry): string[] =>
    Object.entries(entry.new!).flatMap(([name, value]) =>
      value && value === entry.old![name] && columnOf({ strategy, name })?.type === 'text' ? value : [],
    );
  const isShared = (name: string): boolean =>
    strategy.kind === 'mirror' &&
    strategy.header.includes(name) &&
    holding(name).every(
      ({ old, new: now }, _, [first]) => old![name] === first!.old![name] && now![name] === first!.new![name],
    ) &&
    new Set(holding(name).map(({ rowKey }) => rowKey)).size === rows;
  const shared = [...new Set(changed.flatMap(changesOf))].filter(isShared);

  const part = (title: Text, entry: Entry, names: string[]): VNode[] =>
    names.map((name) => (
      <li>
        <span class="aside">
          {t(title)} · <FieldName strategy={strategy} name={name} />
        </span>{' '}
        <del>
          <Cell strategy={strategy} name={name} of={entry.old![name]} />
        </del>
        {' → '}
        <ins>
          <Cell strategy={strategy} name={name} of={entry.new![name]} />
        </ins>
        {recordOf(entry).length > 0 && <span class="aside"> {recordOf(entry).join(' ')}</span>}
      </li>
    ));
  const lines = entries.flatMap((entry): VNode[][] => {
    const title = entry.line ? words.line(entry.line) : words.row(entry.rowKey);
    if (entry.action !== 'changed')
      return [
        [
          <li>
            <span class="aside">{t(title)}</span> {t(words[entry.action])}
          </li>,
        ],
      ];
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
