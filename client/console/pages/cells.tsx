// A strategy's columns, their values, and changes to them.
import type { VNode } from 'preact';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import type { Change } from '../../../activities/journal/store.js';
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
  const type = columnOf(field)?.type;
  const time = (text: string): string => text.replace(/^([\d-]{10})T/, '$1 ').replace(/( 00:00:00)?(\.0+)?$/, '');
  return (
    <Value of={of && (type === 'decimal' ? decimal(of) : type === 'datetime' || type === 'date' ? time(of) : of)} />
  );
}

/** What one job did to one bill. Every line's entry repeats a change to the header, which is shown once. */
export function Edits({ strategy, entries }: { strategy: Strategy; entries: Entry[] }): VNode {
  const { t } = useVisit();
  const changed = entries.filter(({ action }) => action === 'changed');
  const isShared = (name: string): boolean =>
    strategy.kind === 'mirror' &&
    strategy.header.includes(name) &&
    changed.every(
      (entry) => entry.old![name] === changed[0]!.old![name] && entry.new![name] === changed[0]!.new![name],
    );
  const shared = Object.keys(changed[0]?.new ?? {}).filter(isShared);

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
    const own = Object.keys(entry.new!).filter((name) => !shared.includes(name));
    return own.length > 0 ? [part(title, entry, own)] : [];
  });
  return (
    <ul>
      {part(words.header, changed[0]!, shared)}
      {lines.slice(0, LINES_SHOWN)}
      {lines.length > LINES_SHOWN && <li class="aside">{t(words.moreLines(lines.length - LINES_SHOWN))}</li>}
    </ul>
  );
}
