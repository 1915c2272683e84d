// What an operator can do. Each is what the command of the same name does.
import type { Text } from '../../activities/contract/catalogue/text.js';
import { remarks } from '../../activities/contract/catalogue/tie-outs.js';
import type { JobKind } from '../../activities/contract/jobs.js';
import { iso } from '../../activities/contract/owner.js';
import type { Action } from '../../activities/hub/actions.js';
import { acceptLetters, billsOfAcceptance } from '../../activities/hub/dead-letters.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { heldAmong } from '../../activities/hub/unsettled.js';
import { provableStrategies } from '../../activities/months/admin/index.js';
import { readMonth } from '../../activities/months/jobs/input.js';
import { signGaps } from '../../activities/months/tie-outs/index.js';
import { readPauseEnd } from '../../activities/owner/pause-end.js';
import { readJobInput } from '../../activities/owner/requests.js';
import { startJob } from '../jobs/follow.js';
import { signalOwners } from '../signal-owners.js';
import { causeIn, field, fieldList } from './fields.js';
import { acknowledging, closing, NO_LOGIN, reopening } from './month-actions.js';
import { pausePage } from './pages/forms.js';
import type { Page } from './pages/layout.js';
import { Refused } from './refused.js';
import type { Visit } from './visit.js';
import { acting, type actions, ops } from './words/actions.js';

export type ActionKind = keyof typeof actions;
/** `answer` is for engineers, and `said` for the person who acted. */
export type Ending = Pick<Action, 'outcome'> & { answer?: string; said?: Text };

export interface Asked extends Visit {
  /** Absent for all of them. */
  strategy?: string;
  by?: string;
  form: unknown;
}

/** An action whose input has been checked. */
interface Checked {
  input: Action['input'];
  /** The strategies whose workflows will put their answers on its record. */
  awaited?: string[];
  run: (record: number) => Promise<Ending>;
}

const LONGEST_TEXT = 255;
const BILLS_NAMED = 50;

/** One that gives a page is not done: the page asks again. */
export const ACTIONS: Record<ActionKind, (asked: Asked) => Checked | Page> = {
  pause: pausing,
  resume: resuming,
  sync: (asked) => job('sync', asked, {}),
  verify: (asked) => job('verify', asked, {}),
  'remove-held': removingHeld,
  'replay-bill': (asked) => job('replay', asked, { bills: field(asked.form, 'bill') }),
  'replay-letters': (asked) => job('replay', asked, {}, { deadLetters: true }),
  prove: proving,
  close: closing,
  acknowledge: acknowledging,
  'sign-gaps': signingGaps,
  reopen: reopening,
  accept: (asked) => accepting(asked, false),
  unaccept: (asked) => accepting(asked, true),
};

const textOf = (form: unknown, name: string): string => field(form, name).slice(0, LONGEST_TEXT).toWellFormed();

function signal(
  name: 'pause' | 'resume',
  { backend, config, strategy }: Asked,
  input: Action['input'],
  more = {},
): Checked {
  const awaited = strategy ? [strategy] : Object.keys(config.strategies);
  async function run(action: number): Promise<Ending> {
    await signalOwners(backend, name, awaited, { ...input, ...more, all: !strategy || undefined }, action);
    return { outcome: 'started' };
  }
  return { input, awaited, run };
}

function resuming(asked: Asked): Checked {
  const [reason, pause] = [textOf(asked.form, 'reason'), field(asked.form, 'pause') || undefined];
  return signal('resume', asked, reason ? { reason } : {}, { pause });
}

/** The guard is lifted only for a replay of these bills, and only if it holds each of them now. */
function removingHeld(asked: Asked): Checked {
  const bills = [...new Set(fieldList(asked.form, 'bill'))];
  if (bills.length === 0) throw new Refused('noneTicked');
  const { backend, config, strategy = '' } = asked;
  const replay = job('replay', asked, { bills: bills.join(', ') }, { bills, allowDeletes: true });
  async function runIfHeld(action: number): Promise<Ending> {
    const held = await heldAmong(backend.hub(), strategyId(config, strategy), bills);
    const others = bills.filter((bill) => !held.includes(bill));
    return others.length > 0 ? { outcome: 'refused', said: ops.notHeld(others) } : replay.run(action);
  }
  return { ...replay, run: runIfHeld };
}

function pausing(asked: Asked): Checked | Page {
  const [reason, until] = [textOf(asked.form, 'reason'), field(asked.form, 'until')];
  if (!reason) return pausePage(asked, asked.strategy, { reason, until, error: acting.noReason });
  try {
    const end = until && { until: iso(readPauseEnd(until, asked.zone).at) };
    return signal('pause', asked, { reason, ...end }, { by: asked.by });
  } catch {
    return pausePage(asked, asked.strategy, { reason, until, error: acting.badUntil });
  }
}

function job(kind: JobKind, { backend, config, strategy, by }: Asked, input: Action['input'], flags: object = input) {
  const names = strategy || kind !== 'prove' ? [strategy] : provableStrategies(config).map(({ name }) => name);
  const awaited = names.map((name) => readJobInput(config, kind, { strategy: name, ...flags }).strategy);
  async function run(action: number): Promise<Ending> {
    const origin = `from the console${by ? `, by ${by}` : ''}`;
    const started = await Promise.all(
      awaited.map((name) => startJob(backend, kind, { ...flags, strategy: name }, origin, action)),
    );
    const answer = started.map(({ workflowId }) => workflowId).join('\n');
    return { outcome: 'started', answer };
  }
  return { input, awaited, run };
}

function proving(asked: Asked): Checked {
  const [month, allowEmpty, repair] = [
    field(asked.form, 'month'),
    field(asked.form, 'allowEmpty'),
    field(asked.form, 'repair'),
  ];
  return job('prove', asked, { month, allowEmpty, repair }, { month, allowEmpty: !!allowEmpty, repair: !!repair });
}

function signingGaps({ backend, by = NO_LOGIN, form }: Asked): Checked {
  const [ids, month, note] = [fieldList(form, 'gap'), readMonth(field(form, 'month')), textOf(form, 'note')];
  if (ids.length === 0) throw new Refused('noneTicked');
  if (!note) throw new Refused('badRequest');
  async function run(): Promise<Ending> {
    const count = await signGaps(backend.systems, month, ids, { by, note });
    return count > 0 ? { outcome: 'done', said: ops.signed(count) } : { outcome: 'unchanged', said: remarks.changed };
  }
  return { input: { month, note, gaps: ids.join(', ') }, run };
}

function accepting({ backend, config, strategy, form }: Asked, undo: boolean): Checked {
  const [cause, note] = [causeIn(form), textOf(form, 'note')];
  const { en, zh } = cause.reason;
  const bills = field(form, 'all') ? undefined : [...new Set(fieldList(form, 'bill'))];
  if (!strategy) throw new Refused('badRequest');
  if (bills?.length === 0) throw new Refused('noneTicked');
  return {
    input: { bills: bills?.join(', ') ?? '', column: cause.column ?? '', cause: en, causeZh: zh, note },
    async run() {
      const acceptance = { bills, cause, note: note || undefined, undo, openedBy: field(form, 'openedBy') };
      const id = strategyId(config, strategy);
      const lane = backend.hub().lane(strategy);
      const [changed, count] = await lane.transaction(
        async (tx) => [await billsOfAcceptance(tx, id, acceptance), await acceptLetters(tx, id, acceptance)] as const,
      );
      const said = count > 0 ? ops.changed(count, changed.slice(0, BILLS_NAMED), changed.length) : ops.noneChanged;
      return { outcome: count > 0 ? 'done' : 'unchanged', answer: `Dead letters changed: ${count}`, said };
    },
  };
}
