import type { Config } from '../../strategies/model.js';
import { orFault } from '../runtime/findings.js';
import type { Budget, Budgeted } from '../sources/budget.js';
import { LoginRefused } from '../sources/faults.js';
import { localBudget } from '../sources/local-budget.js';
import { callCounter, rememberedRefusal } from '../sources/shared-budget.js';
import { openSystems, type Systems } from '../systems.js';

/** For commands, which must work before `apply`. They pace their own calls, and share only the workers' `callsPerDay`. */
export async function withLocalSystems(config: Config, work: (systems: Systems) => Promise<void>): Promise<void> {
  const systems = openSystems(config, { budgetFor });

  /** One more refused login could lock the account. A hub that is away, or not set up, remembers none. */
  function budgetFor(connection: Budgeted): Budget {
    const budget = localBudget(connection);
    if (connection.type === 'http') return budget;
    let remembered: Promise<unknown> | undefined;
    let count = connection.callsPerDay ? callCounter(connection) : undefined;
    async function countCall(): Promise<void> {
      const fault = count && (await orFault(count(systems.hub)));
      if (fault?.hold) throw fault;
      // A hub that is away, or not set up, has no count to add to.
      if (fault) count = undefined;
    }
    return {
      ...budget,
      withSession: (work, signal) => budget.withSession((pace) => work(() => pace().then(countCall)), signal),
      async login(attempt) {
        const refusal = await (remembered ??= orFault(rememberedRefusal(systems.hub, connection)));
        if (refusal instanceof LoginRefused) throw refusal;
        return budget.login(attempt);
      },
    };
  }

  try {
    await work(systems);
  } finally {
    await systems.close();
  }
}
