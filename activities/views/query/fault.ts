import type { Text } from '../../contract/catalogue/text.js';
import { Fault } from '../../runtime/fault.js';

/** Why a query has no answer. It may quote what the caller typed. */
export class QueryFault extends Fault {
  declare readonly reason: Text;

  constructor(
    reason: Text,
    /** A `mistake` is the caller's to correct. A table `refuses` while its figures would be wrong. */
    readonly why: 'mistake' | 'refuses' | 'tooSlow' = 'mistake',
  ) {
    super(why === 'mistake' ? 'BadRequest' : 'Unavailable', reason.en, { reason });
  }
}
