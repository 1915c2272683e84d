// close, acknowledge and reopen: each is signed.
import {
  acknowledgeChanges,
  closeMonth,
  reopenMonth,
  type MonthRequest,
} from '../../activities/months/admin/closing.js';
import { closing } from '../../activities/contract/catalogue/proofs.js';
import { closedMonths } from '../../activities/months/store/closes.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { describeClosed } from './months.js';
import { showZonedTime, zoneOf } from '../../activities/contract/times.js';
import { oneLine, plural } from '../../activities/contract/words.js';
import { hasMonths, isOver, isProvable, readMonth, requireProvable } from '../../activities/months/jobs/input.js';
import { Fault } from '../../activities/runtime/fault.js';
import { chooseStrategies } from '../choose.js';
import { systemsOf } from '../hub-lookups.js';
import { exitCodeOf, userName, type Invocation } from '../invocation.js';

export function closeCommand(invocation: Invocation, typed: string[], options: Signing): Promise<void> {
  return forEach(
    invocation,
    typed,
    options,
    async (request) => {
      const systems = systemsOf(invocation);
      const { already, closed, month, proof } = await closeMonth(systems, request);
      const zone = zoneOf(systems.config, [systems.config.strategies[request.strategy]!]);
      if (!already && !isOver(month, zone)) invocation.terminal.say(closing.notOver(month).en);
      const before = `was closed already, by ${oneLine(closed.by)} at ${showZonedTime(closed.at, zone)}`;
      return `${month} ${already ? before : 'is closed'}, on the proof ${proof}.`;
    },
    'open',
  );
}

export function acknowledgeCommand(
  invocation: Invocation,
  typed: string[],
  { bill: bills, upTo, ...options }: Signing & { bill?: string[]; upTo?: number },
): Promise<void> {
  return forEach(invocation, typed, options, async (request) => {
    const count = await acknowledgeChanges(systemsOf(invocation), { ...request, bills, upTo });
    return `${plural(count, 'change')} to ${request.month} acknowledged.`;
  });
}

export function reopenCommand(invocation: Invocation, typed: string[], options: Signing): Promise<void> {
  return forEach(invocation, typed, options, async (request) => {
    await reopenMonth(systemsOf(invocation), request);
    return `${request.month} is open again.`;
  });
}

interface Signing {
  all?: boolean;
  month: string;
  by?: string;
  note?: string;
}

/** A strategy that refuses does not hold up the others. Unless the work is for `open` months, --all leaves those out. */
async function forEach(
  invocation: Invocation,
  typed: string[],
  { by = userName() ?? '', note, all, ...options }: Signing,
  work: (request: MonthRequest) => Promise<string>,
  months: 'open' | 'closed' = 'closed',
): Promise<void> {
  const month = readMonth(options.month);
  const systems = systemsOf(invocation);
  const { strategies } = chooseStrategies(systems.config, typed, { all });
  const isClosed = async (name: string): Promise<boolean> =>
    (await closedMonths(systems.hub, strategyId(systems.config, name))).some((close) => close.month === month);
  for (const { name } of all ? strategies.filter(isProvable).filter(hasMonths) : strategies.map(requireProvable)) {
    if (all && months === 'closed' && !(await isClosed(name))) continue;
    try {
      invocation.terminal.print(`${name}: ${await work({ strategy: name, month, by, note })}`);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      invocation.terminal.say(error.message);
      invocation.exitCode = Math.max(invocation.exitCode, exitCodeOf(error));
    }
  }
  if (all) invocation.terminal.print(await describeClosed(systems, month));
}
