// Tells the changes that cannot move a figure of their month. Whatever is not known to be one asks for acknowledgement.
import type { Mirror } from '../../../strategies/model.js';
import { columnsThatDiffer, type Entry } from '../../journal/store.js';
import { sumEffects } from '../store/effects.js';
import type { Effect, MinorKind } from '../store/model.js';

/** Kingdee writes these on a bill when it is paid, invoiced, delivered or received later. */
const FOLLOW_UP = new RegExp(
  `^F(${[
    '(Not)?WrittenOff\\w*|NotVerificateAmount|OpenStatus|(No)?ReceiveAmount|PaymentAmount',
    'A[RP](Not)?Join\\w+|AR(Qty|Amount)',
    '(Deli|Mrb|Receive|Return|Remain(Out|StockIn)|Stock(In|Out)|Sum(Out|RetStock))Qty',
    '(Mrp)?Close(Status(_MX)?|Date)|BusinessClose',
  ].join('|')})$`,
  'i',
);
const REMARK = /^F?(Modifier(Id)?([._]\w+)?|Approver(Id)?([._]\w+)?|(Entry)?Note|Remarks?|Explanation)$/i;

/** Undefined for a change that can move a figure. */
export function minorKindOf({ columns, source }: Mirror, entries: Entry[], effects: Effect[]): MinorKind | undefined {
  if (entries.some(({ action }) => action !== 'changed')) return undefined;
  const edits = entries.filter(({ cause }) => cause !== 'rename');
  // A new code takes a total from one group or unit to another, and leaves its amount as it was.
  const moved =
    edits.length < entries.length ? sumEffects(effects.map((one) => ({ ...one, unit: undefined }))) : effects;
  if (moved.length > 0) return undefined;
  if (edits.length === 0) return 'rename';

  const changed = new Set(edits.flatMap(({ old, new: now }) => columnsThatDiffer(now!, old!)));
  // Any other column is computed from these, or is the user's own.
  const fields = columns.filter(({ name }) => changed.has(name)).map(({ from }) => from);
  const telling = fields.filter((field) => !source.changeDates.includes(field) && !REMARK.test(field));
  if (telling.length === 0) return 'remark';
  return telling.every((field) => FOLLOW_UP.test(field)) ? 'follow-up' : undefined;
}
