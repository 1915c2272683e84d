// `survey --watch`: follows one bill while a person changes it, and judges each step as a sync would meet it.
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigError } from '../../../strategies/config-error.js';
import type { FormQuery, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { listed, oneLine } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import { notice, problem, type Finding } from '../../runtime/findings.js';
import { ignoring } from '../../sources/faults.js';
import { isRefusal } from '../../sources/galaxy/diagnose.js';
import { isEqual } from '../../sources/galaxy/filter.js';
import { withTenantKeys } from '../../sources/galaxy/tenant-keys.js';
import type { Systems } from '../../systems.js';
import { fitBuiltIn, tenantKeysOf } from './built-in.js';
import { galaxyBuiltIns, loadBuiltIns, loadFitted, logIn } from './connection.js';
import type { Reach, Setup } from './setup.js';
import { followBill, type FormMirror, type Step } from './watch-step.js';

export interface WatchOptions {
  number: string;
  /** A form's id, or a strategy's or a built-in's name. */
  form?: string;
  /** Ends the watch. */
  signal: AbortSignal;
  /** Between two readings, in milliseconds. */
  interval?: number;
}

export interface Watch {
  form: string;
  /** Those by which the steps are judged. */
  strategies: string[];
  findings: Finding[];
  /** The steps that each reading shows, one for each strategy. It ends when the bill has gone. */
  steps: AsyncGenerator<Step[]>;
}

const INTERVAL = 2000;

const isOfForm = (mirror: Mirror): mirror is FormMirror => mirror.source.type === 'galaxy';

export async function watchBill(setup: Setup, name: string, reach: Reach, options: WatchOptions): Promise<Watch> {
  if (setup.own instanceof ConfigError) throw setup.own;
  const { signal, interval = INTERVAL } = options;
  const { keys } = await logIn(setup, name, reach);
  const systems = reach.systemsOf(setup.load(name, keys));
  const findings = keys.timeZone
    ? [(setup.own ? problem : notice)(`The server is in another zone. Set timeZone: ${keys.timeZone}`)]
    : [];

  const own = Object.values(setup.own?.strategies ?? {}).filter((one) => one.kind === 'mirror' && one.from === name);
  let found = await findBill(systems, own as Mirror[], options);
  if (!found) {
    found = await findBill(systems, Object.values(loadBuiltIns(setup, name, keys)), options);
    if (!found) throw notFound(options);
    const fitted: FormMirror[] = [];
    for (const usual of found.mirrors) {
      const builtIn = galaxyBuiltIns().find((one) => one.name === usual.name)!;
      const withKeys = loadFitted(setup, name, builtIn);
      fitted.push(withKeys(tenantKeysOf(await fitBuiltIn(systems, builtIn, withKeys))) as FormMirror);
    }
    found.mirrors = fitted;
    findings.push(notice('No strategy of yours reads this form, so the steps are judged by its built-in.'));
  }

  const { key, mirrors } = found;
  const followers = await Promise.all(mirrors.map((mirror) => followBill(systems, mirror, key)));
  async function* steps(): AsyncGenerator<Step[]> {
    while (await sleep(interval, true, { signal }).catch(() => false)) {
      const seen: Step[] = [];
      for (const follower of followers) seen.push(...(await follower.look()));
      if (seen.length > 0) yield seen;
      if (followers.every((follower) => follower.isGone())) return;
    }
  }
  return {
    ...{ form: mirrors[0]!.source.form, strategies: mirrors.map((mirror) => mirror.name) },
    findings: [...findings, ...followers.flatMap((follower) => follower.findings)],
    steps: steps(),
  };
}

/** Whatever the strategies' filters. */
async function findBill(systems: Systems, all: Mirror[], { number, form: typed }: WatchOptions) {
  const numbered = all.filter(isOfForm).filter(({ source }) => source.billNumber);
  const isMeant = ({ name, source }: FormMirror): boolean =>
    !typed || [name, source.form].some((one) => sameName(one, typed));
  const found: { query: FormQuery; keys: string[] }[] = [];
  for (const { from, source: query } of numbered.filter(isMeant)) {
    const { form, billKey, billNumber, tenantKeys } = query;
    if (found.some((one) => sameName(one.query.form, form))) continue;
    const call = { form, fields: [billKey], conditions: [isEqual(billNumber!, number)], limit: 2 };
    const answer = await withTenantKeys(systems.galaxy(from), tenantKeys).query(call).catch(ignoring(isRefusal));
    if (answer?.rows[0]) found.push({ query, keys: answer.rows.map(String) });
  }
  const [first, second] = found;
  if (!first) return undefined;
  const forms = listed(found.map(({ query }) => query.form));
  if (second) throw new Fault('BadRequest', `Several forms have ${oneLine(number)}. Name one with --form: ${forms}.`);
  if (first.keys.length > 1)
    throw new Fault(
      'BadRequest',
      `${forms} has several records numbered ${oneLine(number)}. Make one with a new number.`,
    );
  return { key: first.keys[0]!, mirrors: numbered.filter(({ source }) => sameName(source.form, first.query.form)) };
}

function notFound({ number, form }: WatchOptions): Fault {
  const where = form ? `No strategy or built-in for ${oneLine(form)} finds` : 'No strategy or built-in finds';
  const advice = 'Save the bill first, since a draft has no number, in an organisation that the Kingdee user may see.';
  return new Fault('BadRequest', `${where} a bill numbered ${oneLine(number)}. ${advice}`);
}
