// Closing a month, acknowledging its changes and reopening it, from a form.
import type { Text } from '../../activities/contract/catalogue/text.js';
import { nameOfStrategy } from '../../activities/display/titles.js';
import type { Action } from '../../activities/hub/actions.js';
import {
  acknowledgeChanges,
  closeMonth,
  CloseRefused,
  reopenMonth,
  type MonthRequest,
} from '../../activities/months/admin/closing.js';
import { findProof } from '../../activities/months/admin/index.js';
import { readMonth } from '../../activities/months/jobs/input.js';
import { field, fieldList, numberField } from './fields.js';
import { answers } from './words/months.js';
import { Refused } from './refused.js';
import type { Visit } from './visit.js';

type Asked = Visit & { strategy?: string; by?: string; form: unknown };
type Ending = Pick<Action, 'outcome'> & { said?: Text };
type Checked = { input: Action['input']; run: () => Promise<Ending> };

const LONGEST_NOTE = 255;
/** Who signs a month on a console with no logins. */
export const NO_LOGIN = 'console';

function readForm({ by = NO_LOGIN, form }: Asked): { input: Action['input']; signed: Omit<MonthRequest, 'strategy'> } {
  const [month, note] = [readMonth(field(form, 'month')), field(form, 'note').slice(0, LONGEST_NOTE).toWellFormed()];
  return { input: { month, note }, signed: { by, month, note: note || undefined } };
}

function requireStrategy({ strategy }: Asked): string {
  if (strategy) return strategy;
  throw new Refused('badRequest');
}

/** With no strategy, those whose proofs the page showed. One that is refused does not hold up the others. */
export function closing(asked: Asked): Checked {
  const { input, signed } = readForm(asked);
  const { strategy, backend, form } = asked;
  const proofs = fieldList(form, 'proof');
  if (!strategy && proofs.length === 0) throw new Refused('badRequest');

  /** Gives the reason if it was not done. */
  async function close(name: string, proof?: string): Promise<Text | undefined> {
    try {
      const { already, closed } = await closeMonth(backend.systems, { ...signed, strategy: name, proof });
      return already ? answers.closedAlready(nameOfStrategy(asked.config, name), closed.by) : undefined;
    } catch (error) {
      if (error instanceof CloseRefused) return answers.notClosed(nameOfStrategy(asked.config, name), error.why);
      throw error;
    }
  }
  async function run(): Promise<Ending> {
    const results = [];
    for (const proof of strategy ? [proofs[0]] : proofs)
      results.push(await close(strategy ?? (await findProof(backend.systems, proof!)).strategy, proof));
    const refusals = results.flatMap((refusal) => refusal ?? []);
    const said = answers.closes(results.length - refusals.length, refusals);
    return { outcome: refusals.length > 0 ? 'refused' : 'done', said };
  }
  return { input, run };
}

/** The ticked changes, or with `all` those up to the last that the page had. */
export function acknowledging(asked: Asked): Checked {
  const { input, signed } = readForm(asked);
  const strategy = requireStrategy(asked);
  const upTo = numberField(asked.form, 'all');
  const ids = upTo ? undefined : fieldList(asked.form, 'change').map(Number).filter(Number.isSafeInteger);
  if (ids?.length === 0) throw new Refused('noneTicked');
  async function run(): Promise<Ending> {
    const count = await acknowledgeChanges(asked.backend.systems, { ...signed, strategy, ids, upTo });
    return { outcome: count > 0 ? 'done' : 'unchanged', said: answers.acknowledged(count) };
  }
  return { input: { ...input, changes: ids?.join(', ') ?? `up to ${upTo}` }, run };
}

export function reopening(asked: Asked): Checked {
  const { input, signed } = readForm(asked);
  const request = { ...signed, strategy: requireStrategy(asked) };
  return { input, run: () => reopenMonth(asked.backend.systems, request).then(() => ({ outcome: 'done' })) };
}
