import type { Config } from '../../../../strategies/model.js';
import type { AppliedStrategy } from '../../../hub/strategies.js';
import type { Session } from '../../../databases/mysql/database.js';

export interface Upgrading {
  tx: Session;
  config: Config;
  applied: AppliedStrategy;
}

/** Takes an owner's state of one version, and gives that of the next. */
export type UpgradeStep = (old: never, upgrading: Upgrading) => object | Promise<object>;
