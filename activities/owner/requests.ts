// Checks what someone typed into the Temporal UI or gave a command, and turns it into a job request.
import { z } from 'zod';
import { parseWhen } from '../../strategies/dates.js';
import type { Config, Strategy } from '../../strategies/model.js';
import { isMapping } from '../../strategies/problems.js';
import { ofRequests } from '../contract/catalogue/refusals.js';
import { JOB_OPTIONS } from '../contract/job-options.js';
import type { JobKind, JobRequest } from '../contract/jobs.js';
import type { Window } from '../contract/ranges.js';
import type { Acceptance } from '../hub/dead-letters.js';
import { requireUndoable } from '../journal/undo/index.js';
import { refusal } from '../runtime/fault.js';
import { kingdeeOf } from '../systems.js';
import { readGrouping, readMonth, requireDated, requireProvable, windowOfMonth } from '../months/jobs/input.js';
import { findStrategy } from './find-strategy.js';

export { findStrategy };

const MOST_BILLS = 10_000;

const flag = z.boolean('must be true or false').optional();
const when = z
  .union([z.string(), z.int().transform(String)], 'must be a date in quotes, such as "2026-03-01"')
  .optional();
const billNumber = z
  .string('must be bill numbers in quotes')
  .trim()
  .min(1, 'holds a blank number')
  .max(255, 'holds a number of over 255 characters');
const bills = z
  .preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z
      .array(z.unknown(), 'must be a list of bill numbers in quotes')
      .min(1, 'is empty')
      .max(MOST_BILLS, `holds more than ${MOST_BILLS} numbers; replay a time range instead`)
      .pipe(z.array(billNumber)),
  )
  .optional();
const window = { from: when, to: when, days: z.int('must be a whole number').min(1).max(36_500).optional() };
const month = z
  .union([z.string(), z.int().transform(String)], 'must be a month in quotes, such as "2026-03"')
  .optional();
const dated = { month, datedFrom: when, datedTo: when };
const columns = z.union([z.string(), z.array(z.string()).max(100)], 'must be column names in quotes').optional();

const JOB_ID = "must be a job's id of 12 hex digits, as kdflow runs shows it";

const OPTIONS = {
  ...{ ...window, ...dated, bills, bill: bills, by: columns },
  ...{ restart: flag, now: flag, allowDeletes: flag, allowEmpty: flag },
  ...{ dryRun: flag, deadLetters: flag, sync: flag, repair: flag },
  job: z
    .string(JOB_ID)
    .trim()
    .toLowerCase()
    .regex(/^[\da-f]{12}$/, JOB_ID),
  yes: z.literal(true, 'must be true, which pauses the strategy and makes the changes. kdflow undo shows them first'),
};

const schemaOf = (kind: JobKind): z.ZodObject =>
  z.strictObject(Object.fromEntries(JOB_OPTIONS[kind].map((name) => [name, OPTIONS[name]])));

type Options = Partial<z.infer<z.ZodObject<Omit<typeof OPTIONS, 'job' | 'yes'>>>>;

type Dates = Pick<Options, 'from' | 'to' | 'month' | 'datedFrom' | 'datedTo'>;

/** The numbers go to the hub before the request goes to the owner. */
export type TypedRequest = Omit<JobRequest, 'billList'> & { bills?: string[] };

/** The input of a workflow: `{"strategy":"S", ...}`, or just `"S"`. */
export function readJobInput(
  config: Config,
  kind: JobKind,
  input: unknown,
): { strategy: string; request: TypedRequest } {
  const { strategy: name, ...options } = asJobInput(input);
  const strategy = findStrategy(config, name);
  return { strategy: strategy.name, request: readOptions(config, strategy, kind, options) };
}

export function asJobInput(input: unknown): Record<string, unknown> {
  return typeof input === 'string' ? { strategy: input } : isMapping(input) ? input : {};
}

/** The input of a signal, which may name the strategy that it was sent to. */
function signalOptions(name: string, input: unknown): object {
  const { strategy = name, ...options } = isMapping(input) ? input : {};
  if (strategy !== name) throw refusal(ofRequests.otherStrategy(name));
  return options;
}

export function readReplaySignal(config: Config, name: string, input: unknown): TypedRequest {
  return readOptions(config, findStrategy(config, name), 'replay', signalOptions(name, input));
}

const acceptance = z.strictObject({
  all: flag,
  bills,
  column: z.string().optional(),
  note: z.string().optional(),
  undo: flag,
});

export function readAcceptance(name: string, input: unknown): Acceptance {
  const { all, ...chosen }: z.infer<typeof acceptance> = acceptance.safeParse(signalOptions(name, input)).data ?? {};
  if (Boolean(all) !== !(chosen.bills ?? chosen.column)) {
    throw refusal(ofRequests.whatToAccept);
  }
  return chosen;
}

function readOptions(config: Config, strategy: Strategy, kind: JobKind, input: object): TypedRequest {
  const parsed = schemaOf(kind).safeParse(input);
  if (!parsed.success) {
    const issue = parsed.error.issues[0]!;
    throw issue.code === 'unrecognized_keys'
      ? refusal(ofRequests.noOption(kind, issue.keys[0]!), `Its options are: ${JOB_OPTIONS[kind].join(', ')}.`)
      : refusal(ofRequests.badOption(String(issue.path[0]), issue.message));
  }
  if (strategy.kind === 'keep-alive' && kind !== 'sync') {
    throw refusal(ofRequests.onlySyncs(strategy.name, kind));
  }

  if (kind === 'undo') {
    requireUndoable(strategy);
    return { kind, undone: String(parsed.data.job) };
  }

  const { bill, bills, by, from, to, month, datedFrom, datedTo, ...rest } = parsed.data as Options;
  if (strategy.kind === 'push' && (kind === 'verify' || rest.dryRun)) {
    throw refusal(ofRequests.cannotCompare(strategy.name));
  }
  const numbers = [...new Set([...(bills ?? []), ...(bill ?? [])])];
  const request: TypedRequest = {
    kind,
    ...rest,
    ...readWindow(config, strategy, kind, { from, to, month, datedFrom, datedTo }),
    groupBy: by === undefined ? undefined : readGrouping(requireProvable(strategy), by),
    bills: numbers.length > 0 ? numbers : undefined,
    deadLetters: rest.deadLetters || undefined,
  };
  const hasRange = Boolean(request.from || request.to);
  if (hasRange && request.days) throw refusal(ofRequests.daysAndRange);
  if (kind === 'verify' && request.bills && (hasRange || request.days)) throw refusal(ofRequests.billsAndTime);
  if (
    kind === 'replay' &&
    [hasRange || request.days, request.bills, request.deadLetters].filter(Boolean).length !== 1
  ) {
    throw refusal(ofRequests.whatToReplay);
  }
  return request;
}

/** `from` and `to` are change dates. The others are business dates. */
function readWindow(config: Config, strategy: Strategy, kind: JobKind, given: Dates): Window & { month?: string } {
  function readRange(first: keyof Dates, last: keyof Dates): Window {
    const [from, to] = [readDate(first, 'from'), readDate(last, 'to')];
    if (from && to && from >= to) throw refusal(ofRequests.datesReversed(first, last));
    return { from, to };
  }
  function readDate(key: keyof Dates, edge: 'from' | 'to'): string | undefined {
    const text = given[key]?.slice(0, 100);
    try {
      return text === undefined ? undefined : parseWhen(text, kingdeeOf(config, strategy).timeZone, edge);
    } catch (error) {
      throw refusal(ofRequests.badDate(key, (error as Error).message));
    }
  }

  const ways = [given.month, given.datedFrom ?? given.datedTo, given.from ?? given.to];
  if (ways.filter((way) => way !== undefined).length > 1) {
    throw refusal(ofRequests.severalWindows);
  }
  if (kind !== 'prove' && (ways[0] ?? ways[1]) === undefined) return readRange('from', 'to');
  // A table of balances has no date to select by, so it is compared whole.
  if (kind === 'prove' && !requireProvable(strategy).businessDate) return { month: readMonth(given.month) };
  const by = (strategy.kind === 'copy' && strategy.businessDate) || requireDated(strategy).businessDate;
  if (ways[1] !== undefined) return { ...readRange('datedFrom', 'datedTo'), by };
  const month = readMonth(given.month);
  return { ...windowOfMonth(month), by, month };
}
