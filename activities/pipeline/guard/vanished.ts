// Asks Kingdee by id, to tell what has vanished from what has only left a strategy's filter.
import type { Session } from '../../databases/mysql/database.js';
import type { Removal } from '../../hub/removals.js';
import { changeTargetState } from '../../hub/target-state.js';
import type { Source } from '../../sources/source.js';
import type { PassContext } from '../context.js';

/** A row, or without `rowKey` a whole bill. */
type Asked = Pick<Removal, 'bill'> & Partial<Removal>;

/** Those that Kingdee does not give, by default even without the strategy's filter. */
export async function notGiven<Row extends Asked>(context: PassContext, rows: Row[], source?: Source): Promise<Row[]> {
  if (rows.length === 0) return [];
  const { billKey, lineKey = billKey } = context.query;
  const given = new Map<string, Set<string>>();
  const keys = [...new Set(rows.map(({ bill }) => bill))];
  for await (const { fields, bills } of (source ?? context.unfilteredSource()).read({ keys }, {}, []).pages) {
    const position = fields.indexOf(lineKey);
    for (const { key, lines } of bills) given.set(key, new Set(lines.map((line) => String(line[position]))));
  }
  return rows.filter(({ bill, rowKey, loss }) =>
    rowKey === undefined || loss?.wholeBill ? !given.get(bill)?.size : !given.get(bill)?.has(rowKey),
  );
}

/** A write-back has written only some of the audited bills. The others that vanish are no removals, but they are a sign. */
export async function noteVanishedUnwritten(context: PassContext, tx: Session, bills: string[]): Promise<void> {
  const { strategy, scope } = context;
  if (strategy.kind !== 'writeback' || strategy.onWithdrawn !== 'clear') return;
  const asked = bills.map((bill) => ({ bill }));
  const vanished = (await notGiven(context, asked)).length;
  if (vanished === 0) return;
  await changeTargetState(tx, scope.strategy, (targetState) => {
    const { vanishedUnwritten: known } = targetState;
    targetState.vanishedUnwritten = { ...known, [scope.step]: (known?.[scope.step] ?? 0) + vanished };
  });
}
