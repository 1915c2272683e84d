// What an undo gives the code for each kind of target, and gets from it.
import type { JobScope } from '../../hub/bill-lists.js';
import type { Change } from '../store.js';
import { noteUndone } from '../../hub/unsettled.js';
import type { Session } from '../../databases/mysql/database.js';
import type { Systems } from '../../systems.js';

export interface Undoing {
  systems: Systems;
  /** The job to undo. The scope has the undo's own. */
  undone: string;
  scope: JobScope;
  /** False for a preview. */
  make: boolean;
  signal: AbortSignal;
  transaction: <T>(work: (tx: Session) => Promise<T>) => Promise<T>;
}

export interface UndoneBill {
  bill: string;
  billNumber: string | null;
  /** What the undo does. */
  rows: Pick<Change, 'rowKey' | 'action' | 'old' | 'new'>[];
  /** Those changes have been made already, as by an undo that was interrupted. */
  isBack?: boolean;
  /** Why it does nothing. */
  leftAlone?: string;
  /** It is left alone because the database refused the change. */
  isRefused?: boolean;
}

/** The target may no longer equal Kingdee, and no sync would notice. So the bills stand as unproven until compared. */
export async function doubtBills(tx: Session, scope: JobScope, undone: UndoneBill[]): Promise<void> {
  const bills = undone.filter(({ leftAlone }) => !leftAlone);
  await noteUndone(tx, scope, bills);
}
