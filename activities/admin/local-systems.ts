import type { Config } from '../../strategies/model.js';
import type { Database } from '../databases/mysql/database.js';
import { orFault } from '../runtime/findings.js';
import type { Budget, Budgeted } from '../sources/budget.js';
import { spent } from '../sources/daily-calls.js';
import { LoginRefused } from '../sources/faults.js';
import { localBudget } from '../sources/local-budget.js';
import { callCounter, rememberedRefusal } from '../sources/shared-budget.js';
import { openSystems, type Systems } from '../systems.js';

/** For commands, which must work before `apply`. They pace their own calls, and share only the workers' `callsPerDay`. */
export async function withLocalSystems(config: Config, work: (systems: Systems) => Promise<void>): Promise<void> {
  const systems: Systems = openSystems(config, {
    budgetFor: (connection) => commandBudget(connection, () => systems.hub),
  });
  try {
    await work(systems);
  } finally {
    await systems.close();
  }
}

/** One more refused login could lock the account. A hub that is away, or not set up, remembers none. */
export function commandBudget(connection: Budgeted, hubOf: () => Database | undefined): Budget {
  const budget = localBudget(connection);
  if (connection.type === 'http') return budget;
  let remembered: Promise<unknown> | undefined;
  let count = connection.callsPerDay ? callCounter(connection) : undefined;
  let made = 0;
  const countCall = async (): Promise<void> => {
    const hub = hubOf();
    const fault = count && hub && (await orFault(count(hub)));
    if (fault?.hold) throw fault;
    // Such a hub has no count to add to, so only this command's calls are known.
    if (fault) count = undefined;
    if (!(count && hub) && ++made > (connection.callsPerDay ?? Infinity)) throw spent(connection, 'has made them');
  };
  return {
    ...budget,
    withSession: (work, signal) => budget.withSession((pace) => work(() => pace().then(countCall)), signal),
    async login(attempt) {
      const hub = hubOf();
      const refusal = hub && (await (remembered ??= orFault(rememberedRefusal(hub, connection))));
      if (refusal instanceof LoginRefused) throw refusal;
      return budget.login(attempt);
    },
  };
}
