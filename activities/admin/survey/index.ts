// What `kdflow survey` finds out: how the server behaves, what the tenant holds, and the config that fits both.
import PQueue from 'p-queue';
import { builtInOf, type BuiltIn } from '../../../strategies/built-ins.js';
import { ConfigError } from '../../../strategies/config-error.js';
import type { Config, GalaxyConnection, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { factsOf } from '../../../strategies/query-facts.js';
import { starterBuiltIns } from '../../../strategies/starter.js';
import { grouped } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import { notice, orFault, problem, type Finding } from '../../runtime/findings.js';
import type { Systems } from '../../systems.js';
import { dailyCost, judgeCost, sumOfCosts, type Cost } from '../check/cost.js';
import { fitBuiltIn, tenantKeysOf, unfitted, type Fit } from './built-in.js';
import { configText, draftConfig, judgeViews, neededBy, type Chosen } from './config.js';
import {
  fittedKeys,
  galaxyBuiltIns,
  loadBuiltIns,
  loadFitted,
  logIn,
  requireAnswer,
  surveyServer,
} from './connection.js';
import { readHolding, readLists, type Holding, type TenantLists } from './holdings.js';
import { listCandidates, lookAtForm, type OtherForm } from './other-forms.js';
import { describeServer } from './server-findings.js';
import { canBeRead, type ServerTraits } from './server.js';
import { withReach, type ConnectionKeys, type Setup } from './setup.js';

export interface SurveyedForm extends Fit {
  /** Only for the built-in that has a form's main lines. */
  holding?: Holding;
  /** Those of `absent` without which a total or a view would be wrong. */
  needed: string[];
  /** Whether a strategy reads the form: one of the user's config, or else of the survey's. */
  hasStrategy: boolean;
  /** It is one of those that the survey's config is made of. */
  isChosen: boolean;
}

/** What was found before `stopped`, if it did. */
export interface Survey extends TenantLists {
  connection: string;
  server: ServerTraits;
  findings: Finding[];
  builtIns: SurveyedForm[];
  otherForms: OtherForm[];
  /** What could not be looked at. */
  gaps: Finding[];
  config?: {
    strategies: string[];
    keys: ConnectionKeys;
    cost: Cost;
    findings: Finding[];
    views: Finding[];
    text: string;
  };
  stopped?: string;
  calls: number;
}

export interface SurveyOptions {
  /** Of the built-ins for the config. By default, those that the business views read. */
  areas?: string[];
  /** Has the config read each field with the label and type of a lacking key in that key's place. */
  takeMatches?: boolean;
  onProgress?: (stage: string, done: number, total: number) => void;
}

interface Surveying extends SurveyOptions {
  setup: Setup;
  systems: Systems;
  survey: Survey;
}

/** Throws if the login fails. After that, it gives what it has found. */
export function surveyTenant(setup: Setup, name: string, options: SurveyOptions = {}): Promise<Survey> {
  return withReach(setup, name, async (reach) => {
    const connection = setup.load(name).connections[name] as GalaxyConnection;
    const loggedIn = await logIn(setup, name, reach);
    const lists = { findings: [], builtIns: [], otherForms: [], gaps: [] };
    const survey: Survey = { connection: name, server: {}, ...lists, calls: 0 };
    const keys = (): ConnectionKeys => {
      survey.server.limitedAt = reach.limitedAt();
      return { ...loggedIn.keys, ...fittedKeys(connection, survey.server) };
    };

    async function run(): Promise<void> {
      options.onProgress?.('Testing the server', 0, 1);
      const mirrors = loadBuiltIns(setup, name, loggedIn.keys);
      survey.server = await surveyServer(loggedIn, Object.values(mirrors));
      if (!canBeRead(survey.server)) return;
      const surveying = { ...options, setup, survey, systems: reach.systemsOf(setup.load(name, keys())) };
      Object.assign(survey, await readLists(surveying.systems.galaxy(name)));
      await surveyBuiltIns(surveying, mirrors);
      await surveyOtherForms(surveying);
      const dates = survey.server.dates ?? 'exact';
      await surveyConfig(surveying, mirrors, dates === 'exact' ? keys : undefined);
    }
    const fault = await orFault(run());
    const findings = describeServer(survey.server, connection, keys());
    return { ...survey, findings, stopped: fault?.wholeMessage, calls: reach.calls() };
  });
}

/** A fault stops only its own item, as long as Kingdee still answers. */
async function forEach<Item>(
  { systems, survey, onProgress }: Surveying,
  stage: string,
  items: Item[],
  work: (item: Item) => Promise<unknown>,
  onFault: (item: Item, fault: Fault) => void,
): Promise<void> {
  const client = systems.galaxy(survey.connection);
  const queue = new PQueue({ concurrency: client.connection.sessions });
  let done = 0;
  async function attempt(item: Item): Promise<void> {
    const fault = await orFault(work(item));
    if (fault instanceof Fault) {
      await requireAnswer(client);
      onFault(item, fault);
    }
    onProgress?.(stage, ++done, items.length);
  }
  try {
    await Promise.all(items.map((item) => queue.add(() => attempt(item))));
  } finally {
    queue.clear();
    await queue.onIdle();
  }
}

async function surveyBuiltIns(surveying: Surveying, mirrors: Record<string, Mirror>): Promise<void> {
  const { setup, systems, survey, areas, takeMatches } = surveying;
  const { connection: from } = survey;
  const chosen = starterBuiltIns(areas);
  // A report is costly, and holds no bills of its own.
  const all = galaxyBuiltIns().filter((one) => mirrors[one.name]!.source.type !== 'report' || chosen.includes(one));
  const found = new Map<BuiltIn, SurveyedForm>();
  const keep = (builtIn: BuiltIn, fit: Fit) =>
    found.set(builtIn, { ...fit, needed: [], hasStrategy: false, isChosen: chosen.includes(builtIn) });

  async function look(builtIn: BuiltIn): Promise<void> {
    const withKeys = loadFitted(setup, from, builtIn);
    const fit = await fitBuiltIn(systems, builtIn, withKeys, takeMatches);
    keep(builtIn, fit);
    if (fit.problems.length > 0 || builtInOf(builtIn.form!) !== builtIn) return;
    const [mirror, unusable] = [withKeys(tenantKeysOf(fit)), [...fit.absent, ...fit.masked]];
    found.get(builtIn)!.holding = await readHolding(systems.galaxy(from), survey.server, mirror, unusable);
  }
  function onFault(builtIn: BuiltIn, { wholeMessage }: Fault): void {
    if (found.has(builtIn)) survey.gaps.push(notice(`The bills of ${builtIn.form} were not counted. ${wholeMessage}`));
    else keep(builtIn, unfitted(builtIn, [wholeMessage]));
  }
  await forEach(surveying, 'Built-ins', all, look, onFault).finally(() => {
    survey.builtIns = all.flatMap((builtIn) => found.get(builtIn) ?? []);
  });
}

async function surveyOtherForms(surveying: Surveying): Promise<void> {
  const { systems, survey, onProgress } = surveying;
  const client = systems.galaxy(survey.connection);
  onProgress?.('Listing the forms', 0, 1);
  const candidates = await orFault(listCandidates(client));
  if (candidates instanceof Fault) await requireAnswer(client);
  if (!candidates || candidates instanceof Fault) {
    const gap =
      'Kingdee does not list its bills (BOS_ObjectType), so other forms that move stock or money were not sought.';
    return void survey.gaps.push(notice(candidates ? `${gap} ${candidates.message}` : gap));
  }
  if (candidates.leftOut > 0)
    survey.gaps.push(notice(`${grouped(candidates.leftOut)} more forms were not looked at. kdflow forms lists them.`));
  const own = formsOf(surveying.setup.own, survey.connection) ?? [];
  await forEach(
    surveying,
    'Other forms',
    candidates.forms.filter(({ form }) => !own.some((read) => sameName(read, form))),
    async (listed) => {
      const other = await lookAtForm(client, survey.server, listed);
      if (other) survey.otherForms.push(other);
    },
    ({ form }, { wholeMessage }) => survey.gaps.push(notice(`${form} was not looked at. ${wholeMessage}`)),
  );
  survey.otherForms.sort((a, b) => b.bills - a.bills || a.form.localeCompare(b.form, 'en'));
}

/** Those that a config's mirrors read from the connection. */
function formsOf(config: Config | ConfigError | undefined, connection: string): string[] | undefined {
  if (!config || config instanceof ConfigError) return undefined;
  return Object.values(config.strategies).flatMap((strategy) =>
    strategy.kind === 'mirror' && strategy.from === connection ? factsOf(strategy.source).name : [],
  );
}

/** Without `keys`, no config could work on this server. They are asked for last, since any call may meet a limit. */
async function surveyConfig(surveying: Surveying, mirrors: Record<string, Mirror>, keys?: () => ConnectionKeys) {
  const { setup, systems, survey } = surveying;
  const { connection: from } = survey;
  const all = survey.builtIns.map((fit) => ({
    fit,
    builtIn: galaxyBuiltIns().find(({ name }) => name === fit.builtIn)!,
  }));
  const chosen = all.filter(({ fit }) => fit.isChosen);
  const draft = draftConfig(setup, from, keys?.() ?? {}, chosen);
  const read = formsOf(setup.own, from) ?? formsOf(draft.config, from)!;
  for (const fit of survey.builtIns) {
    fit.needed = neededBy(draft.config, mirrors[fit.builtIn]!, fit);
    fit.hasStrategy = read.some((form) => sameName(form, fit.form));
  }
  if (!keys) return;

  const [costs, findings]: [Cost[], Finding[]] = [[], []];
  await forEach(
    surveying,
    "The day's cost",
    chosen.filter(({ builtIn }) => draft.config.strategies[builtIn.name]),
    async ({ fit }) => {
      const mirror = draft.config.strategies[fit.builtIn] as Mirror;
      costs.push(await dailyCost(systems, mirror, { absentFields: fit.absent, rows: 0 }));
    },
    ({ fit }, { wholeMessage }) => findings.push(problem(`The cost leaves out ${fit.builtIn}. ${wholeMessage}`)),
  );
  const cost = sumOfCosts(costs);
  findings.unshift(judgeCost(draft.config.connections[from] as GalaxyConnection, cost));
  if (draft.slowedTo) findings.push(notice(`To fit callsPerDay, its most frequent schedule is ${draft.slowedTo}.`));

  const hasRows = ({ fit }: Chosen): boolean => fit.problems.length === 0 && fit.isEmpty === false;
  const spare = all.filter((one) => !one.fit.isChosen && hasRows(one));
  const remarks = ['kdflow survey fitted this to the tenant.', ...findings.map(({ message }) => message)];
  survey.config = {
    ...{ strategies: Object.keys(draft.strategies), keys: keys(), cost, findings },
    views: judgeViews(draft.config, survey.builtIns),
    text: configText(setup, { ...draft, from, keys: keys(), chosen, spare, remarks }),
  };
}
