// Checks what someone typed into the Temporal UI or gave a command, and turns it into a job request.
import { z } from 'zod';
import { parseWhen } from '../../strategies/dates.js';
import type { Config, Strategy } from '../../strategies/model.js';
import type { JobKind, JobRequest } from '../contract/jobs.js';
import type { Acceptance } from '../hub/dead-letters.js';
import { Fault } from '../runtime/fault.js';
import { kingdeeOf } from '../systems.js';

const MOST_BILLS = 10_000;

const flag = z.boolean('must be true or false').optional();
const when = z
  .union([z.string(), z.int().transform(String)], 'must be a date in quotes, such as "2026-03-01"')
  .optional();
const billNumber = z
  .string('must be bill numbers in quotes')
  .trim()
  .min(1, 'holds a blank number')
  .max(100, 'holds a number of over 100 characters');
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

const allowances = { allowDeletes: flag, allowEmpty: flag };

const OPTIONS = {
  backfill: { restart: flag, now: flag, ...allowances },
  sync: allowances,
  verify: { ...window, bills, bill: bills, restart: flag, now: flag },
  reconcile: { ...window, restart: flag, now: flag, ...allowances, dryRun: flag },
  replay: { ...window, bills, bill: bills, deadLetters: flag, allowDeletes: flag },
} satisfies Record<JobKind, z.ZodRawShape>;

type Options = Partial<z.infer<z.ZodObject<typeof OPTIONS.replay & typeof OPTIONS.reconcile>>>;

/** The numbers go to the hub before the request goes to the owner. */
export type TypedRequest = Omit<JobRequest, 'billList'> & { bills?: string[] };

const refuse = (message: string): Fault => new Fault('BadRequest', message);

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

export const asJobInput = (input: unknown): Record<string, unknown> =>
  asObject(typeof input === 'string' ? { strategy: input } : input) ?? {};

/** The input of a signal, which may name the strategy that it was sent to. */
function signalOptions(name: string, input: unknown): object {
  const { strategy = name, ...options } = asObject(input) ?? {};
  if (strategy !== name) throw refuse(`It names another strategy than ${name}, which it was sent to.`);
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
    throw refuse('Say which dead letters: all of them, or those of some bills or of a column.');
  }
  return chosen;
}

export function findStrategy({ strategies }: Config, name: unknown): Strategy {
  const names = Object.keys(strategies);
  const typed = typeof name === 'string' ? name.trim() : undefined;
  const found =
    names.find((known) => known === typed) ?? names.find((known) => known.toLowerCase() === typed?.toLowerCase());
  if (found) return strategies[found]!;
  const problem =
    typed === undefined
      ? `The input must name a strategy, as in {"strategy":"${names[0] ?? 'transfer-out'}"}.`
      : `There is no strategy ${JSON.stringify(typed.slice(0, 100))}.`;
  throw refuse(`${problem} The strategies are: ${names.join(', ') || 'none'}.`);
}

function asObject(input: unknown): Record<string, unknown> | undefined {
  return z.record(z.string(), z.unknown()).safeParse(input).data;
}

function readOptions(config: Config, strategy: Strategy, kind: JobKind, input: object): TypedRequest {
  const parsed = z.strictObject(OPTIONS[kind]).safeParse(input);
  if (!parsed.success) {
    const issue = parsed.error.issues[0]!;
    throw refuse(
      issue.code === 'unrecognized_keys'
        ? `A ${kind} has no option ${JSON.stringify(issue.keys[0]!.slice(0, 100))}. Its options are: ${Object.keys(OPTIONS[kind]).join(', ')}.`
        : `"${String(issue.path[0])}" ${issue.message}.`,
    );
  }
  if (strategy.kind === 'keep-alive' && kind !== 'sync') {
    throw refuse(`${strategy.name} writes nothing, so it has no ${kind}. Its only job is sync.`);
  }

  const { bill, bills, from, to, ...rest } = parsed.data as Options;
  if (strategy.kind === 'push' && (kind === 'verify' || rest.dryRun)) {
    throw refuse(`${strategy.name} cannot ask its receiver what it holds. A backfill sends every bill again.`);
  }
  const numbers = [...new Set([...(bills ?? []), ...(bill ?? [])])];
  const request: TypedRequest = {
    kind,
    ...rest,
    from: readDate(config, strategy, from, 'from'),
    to: readDate(config, strategy, to, 'to'),
    bills: numbers.length > 0 ? numbers : undefined,
    deadLetters: rest.deadLetters || undefined,
  };
  const hasRange = Boolean(request.from || request.to);
  if (request.from && request.to && request.from >= request.to) throw refuse('"from" must come before "to".');
  if (hasRange && request.days) throw refuse('Give either "days" or a time range, not both.');
  if (kind === 'verify' && request.bills && (hasRange || request.days))
    throw refuse('Give either bills or a time, not both.');
  if (
    kind === 'replay' &&
    [hasRange || request.days, request.bills, request.deadLetters].filter(Boolean).length !== 1
  ) {
    throw refuse(
      'A replay takes exactly one of a time range, {"from":"2026-03-01","to":"2026-03-31"}; bill numbers, ' +
        '{"bills":["FBDC000123"]}; or the dead letters, {"deadLetters":true}.',
    );
  }
  return request;
}

function readDate(
  config: Config,
  strategy: Strategy,
  text: string | undefined,
  edge: 'from' | 'to',
): string | undefined {
  try {
    return text === undefined ? undefined : parseWhen(text.slice(0, 100), kingdeeOf(config, strategy).timeZone, edge);
  } catch (error) {
    throw refuse(`"${edge}": ${(error as Error).message}`);
  }
}
