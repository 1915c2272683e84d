// A survey, and the steps of a watched bill, for the terminal.
import type { Bills, Listed } from '../activities/admin/survey/holdings.js';
import type { Survey, SurveyedForm } from '../activities/admin/survey/index.js';
import type { Step } from '../activities/admin/survey/watch-step.js';
import { capitalised, grouped, listed, plural } from '../activities/contract/words.js';
import { groupBy } from '../activities/runtime/collections.js';
import { notice, problem, type Finding } from '../activities/runtime/findings.js';
import { describeFindings } from './findings.js';
import { hanging, table } from './table.js';

const INDENT = '  ';
const MOST_NAMED = 6;

const count = ({ bills, orMore }: Bills): string => grouped(bills) + (orMore ? '+' : '');
const named = (key: string, label?: string): string => (label ? `${key} (${label})` : key);
const few = (names: string[]): string => listed(names.slice(0, MOST_NAMED), names.length);

/** All that can fail a survey. A built-in's problem counts only if the config would have had it. */
export const findingsOf = (survey: Survey): Finding[] => [
  ...survey.findings,
  ...remarksOnForms(survey),
  ...(survey.config?.findings ?? []),
  ...(survey.stopped ? [problem(survey.stopped)] : []),
];

export function describeSurvey(survey: Survey): string {
  const { connection, findings, builtIns, config, gaps, stopped } = survey;
  const remarks = [...remarksOnForms(survey), ...gaps];
  return [
    describeFindings(`Server of ${connection}`, findings),
    ...(builtIns.length > 0 ? [describeLists(survey)] : []),
    describeTable(
      'Bills',
      ['Built-in', 'In all, and in each organisation or book, with the first date'],
      billRows(builtIns),
    ),
    describeTable('Custom fields', ['Form', 'Fields (* no built-in reads it)'], customRows(builtIns)),
    describeTable(
      'Keys that the tenant lacks',
      ['Built-in', 'Keys, and the field that has the same label and type'],
      lackedRows(builtIns),
      builtIns.some(({ lacked }) => lacked.some(({ found, isTaken }) => found && !isTaken))
        ? 'Two fields may share a label. If these are the right ones, --take-matches has the config read them.'
        : undefined,
    ),
    describeTable(
      'Forms that move stock or money, and have no built-in or strategy',
      ['Form', 'Name', 'Bills', 'Moves'],
      survey.otherForms.map((other) => [other.form, other.name, count(other), other.moves.join(' and ')]),
      'No business view includes these. To draft a strategy: kdflow fields FORM --strategy',
    ),
    remarks.length > 0 && describeFindings('Forms', remarks),
    config && describeFindings(`A config that fits, with ${config.strategies.length} strategies`, config.findings),
    config && describeFindings('Its business views', config.views),
    stopped && describeFindings('The survey is not complete', [problem(stopped)]),
  ]
    .filter(Boolean)
    .join('\n');
}

function describeTable(heading: string, head: string[], rows: string[][], after?: string): string {
  return rows.length > 0
    ? `${heading}\n${table(head, rows, INDENT)}\n${after ? `${hanging(INDENT, after)}\n` : ''}`
    : '';
}

function describeLists({ organisations, books, currencies }: Survey): string {
  const one = ({ code, name, currency }: Listed): string => named([code, name].join(' ').trim(), currency);
  const lines = Object.entries({ organisations, books, currencies }).map(([title, list]) =>
    hanging(`${INDENT}${capitalised(title).padEnd(15)}`, list?.map(one).join(', ') || 'None that this user may see.'),
  );
  return `Tenant\n${lines.join('\n')}\n`;
}

const billRows = (forms: SurveyedForm[]): string[][] =>
  forms.flatMap(({ builtIn, title, holding }) => {
    if (!holding?.bills) return [];
    const each = holding.each.map(
      (one) => `${one.code}: ${count(one)}${one.since ? ` (${one.since.slice(0, 7)})` : ''}`,
    );
    const all = `${title}: ${count(holding)}${holding.since ? ` since ${holding.since}` : ''}`;
    return [[builtIn, all], ...(each.length > 0 ? [['', each.join('; ')]] : [])];
  });

const customRows = (forms: SurveyedForm[]): string[][] =>
  [...groupBy(forms, ({ form }) => form)].flatMap(([form, same]) => {
    const isRead = (key: string): boolean =>
      same.some(({ custom }) => custom.some((one) => one.key === key && one.isRead));
    const fields = same[0]!.custom.map(({ key, label }) => named(key, label) + (isRead(key) ? '' : '*'));
    return fields.length > 0 ? [[form, fields.join(', ')]] : [];
  });

/** Those that only leave a column empty are counted. */
const lackedRows = (forms: SurveyedForm[]): string[][] =>
  forms.flatMap(({ builtIn, lacked, needed }) => {
    const isNeeded = (key: string): boolean => needed.some((field) => field === key || field.startsWith(`${key}.`));
    const matched = lacked.filter(({ found }) => found);
    const missed = lacked
      .filter(({ key, found }) => !found && isNeeded(key))
      .map(({ key, label }) => named(key, label));
    const rest = lacked.length - matched.length - missed.length;
    const lines = [
      ...matched.map(({ key, label, found }) => `${named(key, label)}: ${found}`),
      missed.length > 0 && `No match, and figures need them: ${missed.join(', ')}`,
      rest > 0 && `No match for ${plural(rest, 'optional key')}, whose columns stay empty`,
    ].flatMap((line) => line || []);
    return lines.map((line, index) => [index === 0 ? builtIn : '', line]);
  });

function remarksOnForms({ builtIns, organisations = [], config }: Survey): Finding[] {
  const names = (some: SurveyedForm[]): string => some.map(({ builtIn }) => builtIn).join(', ');
  const unread = groupBy(
    builtIns.filter(({ problems }) => problems.length > 0),
    ({ problems }) => problems.join(' '),
  );
  const empty = builtIns.filter(({ isEmpty }) => isEmpty);
  const unmirrored = builtIns.filter(
    ({ holding, hasStrategy }) => holding?.isDated && holding.bills > 0 && !hasStrategy,
  );
  const active = builtIns.flatMap(({ holding }) =>
    holding?.isDated && holding.by === 'organisation' ? holding.each : [],
  );
  const idle = organisations.filter(({ code }) => !active.some((one) => one.code === code)).map(({ code }) => code);
  const PERMISSION = "A missing permission looks just like this, so compare with Kingdee's own lists.";
  return [
    ...[...unread].map(([why, same]) =>
      (same.some(({ isChosen }) => isChosen) ? problem : notice)(`${names(same)} cannot be read. ${why}`),
    ),
    ...builtIns
      .filter(({ masked }) => masked.length > 0)
      .map(({ builtIn, masked, isChosen }) =>
        (isChosen ? problem : notice)(
          `Kingdee masks these fields of ${builtIn}: ${few(masked)}. Let the user see them.`,
        ),
      ),
    empty.length > 0 && notice(`These have no rows: ${names(empty)}. ${PERMISSION}`),
    config &&
      active.length > 0 &&
      idle.length > 0 &&
      notice(`These organisations have no bills: ${idle.join(', ')}. ${PERMISSION}`),
    config && unmirrored.length > 0 && notice(`These have bills, and no strategy: ${names(unmirrored)}.`),
  ].flatMap((finding) => finding || []);
}

export function describeStep(
  { strategy, what, moved, cleared, fields, findings }: Step,
  withStrategy: boolean,
): string {
  const parts = [
    `${capitalised(what)}${withStrategy ? ` (${strategy})` : ''}.`,
    moved.length > 0 ? `Dates that moved: ${moved.join(', ')}.` : 'No date moved.',
    cleared.length > 0 && `Emptied: ${cleared.join(', ')}.`,
    fields.length > 0 && `Fields: ${few(fields)}.`,
  ];
  return describeFindings(parts.filter(Boolean).join(' '), findings);
}
