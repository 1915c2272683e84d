// The config that fits a tenant: its strategies, what its views would lack, and its text.
import { stringify } from 'yaml';
import { AREAS } from '../../../strategies/areas.js';
import type { BuiltIn } from '../../../strategies/built-ins.js';
import { unmetNeeds } from '../../../strategies/load/views.js';
import type { Config, GalaxyConnection, Mirror } from '../../../strategies/model.js';
import { starterClosing, starterHeading } from '../../../strategies/starter.js';
import { describeLacks } from '../../contract/catalogue/views.js';
import { oneLine } from '../../contract/words.js';
import { notice, ok, type Finding } from '../../runtime/findings.js';
import { callsOfIdleSyncs, syncsPerDay } from '../../sources/daily-calls.js';
import { adviceFor } from '../../views/advice.js';
import { judgeView, type SourceFacts } from '../../views/lacks.js';
import { tenantKeysOf, type Fit } from './built-in.js';
import { usedAs } from './connection.js';
import { mapAt, type ConnectionKeys, type Setup, type Written } from './setup.js';

export interface Chosen {
  builtIn: BuiltIn;
  fit: Fit;
}

export interface Draft {
  config: Config;
  strategies: Record<string, Written>;
  /** The schedule of those that were slowed down to fit `callsPerDay`. */
  slowedTo?: string;
}

/** Each with its syncs in a day. */
const SLOWER: [string, number][] = [
  ['every 30m', 48],
  ['hourly', 24],
  ['every 3h', 8],
  ['every 12h', 2],
];
/** The rest is for changes, reconciles and the first load. */
const SHARE_FOR_IDLE_SYNCS = 0.5;

/** The built-ins that can be read, with the tenant's keys, and syncing no more often than `callsPerDay` allows. */
export function draftConfig(setup: Setup, from: string, keys: ConnectionKeys, chosen: Chosen[]): Draft {
  function draft(scheduleOf: (name: string) => string | undefined): Draft {
    const entries = chosen
      .filter(({ fit }) => fit.problems.length === 0)
      .map(({ builtIn, fit }): [string, Written] => {
        const schedule = scheduleOf(builtIn.name);
        return [builtIn.name, { ...usedAs(builtIn, from, tenantKeysOf(fit)), ...(schedule && { schedule }) }];
      });
    const strategies = Object.fromEntries(entries);
    return { strategies, config: setup.load(from, keys, strategies) };
  }
  const usual = draft(() => undefined);
  const { callsPerDay = Infinity } = usual.config.connections[from] as GalaxyConnection;
  const idleCalls = ({ config }: Draft): number =>
    Object.values(config.strategies).reduce((calls, strategy) => calls + callsOfIdleSyncs(strategy, config.timing), 0);
  let fitting = usual;
  for (const [slowedTo, syncs] of SLOWER) {
    if (idleCalls(fitting) <= callsPerDay * SHARE_FOR_IDLE_SYNCS) break;
    fitting = {
      ...draft((name) => (syncsPerDay(usual.config.strategies[name]!) > syncs ? slowedTo : undefined)),
      slowedTo,
    };
  }
  return fitting;
}

const notGiven = ({ absent, masked }: Fit): string[] => [...absent, ...masked];

/** The fields that the tenant lacks, and without which the strategy's totals or a view would be wrong. */
export function neededBy(config: Config, mirror: Mirror, fit: Fit): string[] {
  const tables = config.businessViews.flatMap(({ kept }) =>
    (kept?.dataCentres ?? []).flatMap(({ sources }) => sources.flatMap(({ tables }) => tables)),
  );
  const ofViews = tables.filter(({ strategy }) => strategy === mirror.name).flatMap(({ needs }) => needs);
  return fit.absent.filter((field) => ofViews.includes(field) || unmetNeeds(mirror, [field]).length > 0);
}

/** What each business view would lack once its sources are loaded. */
export function judgeViews(config: Config, fits: Fit[]): Finding[] {
  const facts = new Map(
    fits.map((fit): [string, SourceFacts] => {
      const absent = Object.fromEntries(notGiven(fit).map((field) => [field, {}]));
      return [fit.builtIn, { id: '', revision: '', rejected: 0, targetState: { absent } }];
    }),
  );
  const judged = config.businessViews.map(({ name, kept, unmade }) => {
    const { lacks: all, emptyColumns } = kept ? judgeView(kept, facts) : { lacks: unmade, emptyColumns: [] };
    const lacks = all.filter(({ why }) => why !== 'unloaded');
    const said = [describeLacks(lacks).en, ...adviceFor(config, { name, lacks, emptyColumns })].filter(Boolean);
    return { name, said: said.join(' ') };
  });
  const whole = judged.filter(({ said }) => !said).map(({ name }) => name);
  return [
    ...(whole.length > 0 ? [ok(`These have all that they need: ${whole.join(', ')}.`)] : []),
    ...judged.filter(({ said }) => said).map(({ name, said }) => notice(`${name}: ${said}`)),
  ];
}

/** These name strategies, or serve them. */
const NOT_COPIED = ['strategies', 'views', 'codeMaps'];

const comment = (text: string, indent = '  '): string => `${indent}# ${oneLine(text)}\n`;
const inLine = (keys: Written): string =>
  stringify(keys, { collectionStyle: 'flow', lineWidth: 0, singleQuote: true }).trim();

export interface Writing extends Draft {
  from: string;
  keys: ConnectionKeys;
  chosen: Chosen[];
  /** Those that were not asked for, though the tenant has their bills. */
  spare: Chosen[];
  /** Lines for the top of the file. */
  remarks: string[];
}

export function configText({ written }: Setup, writing: Writing): string {
  const { from, keys, chosen, spare, remarks, strategies, config } = writing;
  const sections = Object.fromEntries(Object.entries(written).filter(([name]) => !NOT_COPIED.includes(name)));
  const connections = { ...mapAt(written, 'connections'), [from]: { ...mapAt(written, 'connections', from), ...keys } };
  const top = stringify({ ...sections, connections }, { lineWidth: 0, singleQuote: true });

  const lineOf = ({ builtIn, fit }: Chosen, settings = usedAs(builtIn, from, tenantKeysOf(fit))): string =>
    `${builtIn.name}: ${inLine(settings)} # ${builtIn.title}`;
  function entry(one: Chosen): string {
    const { fit, builtIn } = one;
    const mirror = config.strategies[builtIn.name] as Mirror | undefined;
    if (!mirror) return [...fit.problems, lineOf(one)].map((line) => comment(line)).join('');
    const needed = neededBy(config, mirror, fit).join(', ');
    const notes = [
      ...fit.lacked.map(({ key, label, found, isTaken }) => {
        const said = `${found} has the label (${label}) and the type of ${key}.`;
        return found && (isTaken ? said : `${said} If it is that field, add tenantKeys: { ${key}: ${found} }`);
      }),
      needed && `Its figures need these, which Kingdee does not give: ${needed}.`,
      fit.masked.length > 0 && `Kingdee masks these for this user: ${fit.masked.join(', ')}.`,
      fit.isEmpty && 'Kingdee gave no rows.',
    ];
    return `${notes.map((note) => (note ? comment(note) : '')).join('')}  ${lineOf(one, strategies[builtIn.name])}\n`;
  }
  const areas = Object.entries(AREAS).flatMap(([area, chinese]) => {
    const entries = chosen.filter(({ builtIn }) => builtIn.area === area).map(entry);
    return entries.length > 0 ? comment(`${area} (${chinese})`) + entries.join('') : [];
  });
  const others = spare.map((one) => comment(lineOf(one)));
  if (others.length > 0)
    areas.push(comment('The tenant has these too. To mirror one, remove the # before it.') + others.join(''));
  const heading = starterHeading + remarks.map((line) => comment(line, '')).join('');
  return `${heading}\n${top}\nstrategies:\n${areas.join('\n')}${starterClosing}`;
}
