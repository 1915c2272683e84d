// An incident is one cause, and the strategies that it has struck. People are told once when it begins, and once when it ends.
import { isQuotedInNotices } from './catalogue/faults.js';
import { notices } from './catalogue/notices.js';
import { explain } from './catalogue/problems.js';
import { sentences } from './catalogue/text.js';
import { isTransient, type FaultKind } from './faults.js';
import { isFailing, type Problem } from './health.js';
import type { Notice } from './notices.js';

/** Times are epoch milliseconds. */
export interface Incident {
  cause: string;
  /** The connection that failed, if one did. */
  connection?: string;
  since: number;
  /** Every strategy that it has struck, in that order, and those of them that are not well yet. */
  struck: string[];
  members: string[];
  /** When the first of them was well again. */
  easedAt?: number;
  /** When the recovery was told. It is kept while a member still shows a fault from before. */
  endedAt?: number;
  /** Owners could not save while the hub was away, so until then their records prove nothing. */
  notBefore?: number;
}

/** A strategy, as it is now. */
export interface Observed {
  strategy: string;
  /** Its Kingdee connection. */
  from: string;
  problems: Problem[];
  lastGoodSync?: number;
  /** A job of its has met a fault, and will soon try again. */
  retrying: boolean;
}

const HUB = 'hub';
/** A system's other refusals are about one strategy's query or data. */
const OF_THE_CONNECTION: FaultKind[] = ['Credentials', 'Config', 'UnknownError'];
const SAME_AS_FAULT = { noRows: 'NoRows', lostFields: 'FieldLost' } as Partial<Record<Problem['key'], string>>;

/** `isShared`: other strategies can meet the same cause. */
function identify({ strategy, from }: Observed, problem: Problem): { cause: string; isShared: boolean } {
  const shared = (...parts: (string | undefined)[]) => ({ cause: parts.filter(Boolean).join(' '), isShared: true });
  if (problem.kind === 'stale' || problem.key === 'stalled') return shared('stale');
  const fault = problem.key === 'fault' ? problem.args : undefined;
  if (fault) {
    const { kind, system, table, symptom, signature } = fault;
    if (system?.type === 'hub' && (isTransient(fault) || kind === 'Credentials')) return shared(HUB);
    // One outage shows in many ways.
    if (isTransient(fault)) return system ? shared('outage of', system.name) : shared(kind);
    if (system && OF_THE_CONNECTION.includes(kind)) return shared(kind, 'of', system.name, table, symptom, signature);
  }
  const kind = fault?.kind ?? SAME_AS_FAULT[problem.key] ?? problem.kind;
  return kind === 'NoRows' ? shared('no rows from', from) : { cause: `${strategy}:${kind}`, isShared: false };
}

const causeOf = (seen: Observed, problem: Problem): string => identify(seen, problem).cause;

const withCause = (seen: Observed, { cause }: Incident): Problem[] =>
  seen.problems.filter((problem) => causeOf(seen, problem) === cause);

/** Between two faults of one outage a strategy is not failing, but it has not recovered either. */
const isWell = ({ problems, retrying }: Observed): boolean =>
  !retrying && !problems.some((problem) => isFailing(problem) || problem.kind === 'stale');

/** For an outage of the hub, which people were told of without it. */
export function noteHubOutage(incidents: Incident[], strategies: string[], since: number, notBefore: number): void {
  let incident = incidents.find(({ cause, endedAt }) => cause === HUB && !endedAt);
  if (!incident) incidents.push((incident = { cause: HUB, since, struck: [], members: [] }));
  Object.assign(incident, { struck: [...strategies], members: [...strategies], notBefore });
}

/** Moves the incidents on to what is true now, and gives what people should be told. */
export function followIncidents(
  before: Incident[],
  observed: Observed[],
  now: number,
): { incidents: Incident[]; told: Notice[] } {
  const incidents = structuredClone(before);
  const begun = new Map<Incident, { problem: Problem; isShared: boolean }>();
  for (const seen of observed) {
    for (const problem of seen.problems.filter((one) => isNews(incidents, seen, one))) {
      const { cause, isShared } = identify(seen, problem);
      // If the strategy has worked since an incident began, this is another event.
      const workedAt = problem.key === 'stalled' ? now - problem.args.age : (seen.lastGoodSync ?? 0);
      let incident = incidents.findLast(
        (one) => one.cause === cause && !one.endedAt && (begun.has(one) || workedAt < one.since),
      );
      if (!incident) {
        const connection = problem.key === 'fault' ? problem.args.system?.name : undefined;
        incidents.push((incident = { cause, connection, since: now, struck: [], members: [] }));
        begun.set(incident, { problem, isShared });
      }
      for (const list of [incident.struck, incident.members])
        if (!list.includes(seen.strategy)) list.push(seen.strategy);
    }
  }

  const told = [...begun].map(([incident, { problem, isShared }]) => beginning(incident, problem, isShared));
  const due = incidents.filter(({ notBefore = 0 }) => notBefore <= now);
  for (const incident of due) told.push(...review(incident, incidents, observed, now));
  return { incidents: incidents.filter((one) => one.members.length > 0 || !due.includes(one)), told };
}

function isNews(incidents: Incident[], seen: Observed, problem: Problem): boolean {
  if (problem.quiet) return false;
  const own = incidents.filter(({ members }) => members.includes(seen.strategy));
  if (problem.key === 'stalled' && own.some(({ cause, endedAt }) => cause === HUB && !endedAt)) return false;
  const isLate = problem.kind === 'stale' || problem.kind === 'overdue';
  const explainsDelay = (one: Incident): boolean =>
    one.cause === HUB ? own.includes(one) : one.connection === seen.from && (seen.lastGoodSync ?? 0) < one.since;
  if (isLate && incidents.some((one) => !one.endedAt && explainsDelay(one))) return false;
  if (problem.kind === 'overdue' && seen.problems.some(({ kind }) => kind === 'stale')) return false;
  const cause = causeOf(seen, problem);
  return !own.some((one) => one.cause === cause && (problem.failedAt ?? Infinity) <= (one.endedAt ?? Infinity));
}

function beginning({ since, struck }: Incident, problem: Problem, isShared: boolean): Notice {
  const { what, means, remedy, detail: message } = explain(problem);
  const detail = problem.key === 'fault' && isQuotedInNotices(problem.args) ? message : undefined;
  return {
    ...{ event: 'failing', strategies: [...struck], at: since, means, remedy, detail },
    what: sentences(what, isShared && notices.othersToo),
    path: isShared ? '/' : undefined,
  };
}

/** Lets go of those who are well, or are another incident's now, and gives the recovery if it is due. */
function review(incident: Incident, incidents: Incident[], observed: Observed[], now: number): Notice[] {
  const isElsewhere = (seen: Observed): boolean =>
    incidents.some((other) => other !== incident && !other.endedAt && other.members.includes(seen.strategy));
  const members = observed.filter(({ strategy }) => incident.members.includes(strategy));
  if (members.some(isWell) || incident.notBefore) incident.easedAt ??= now;
  const left = members.filter((seen) =>
    incident.endedAt
      ? withCause(seen, incident).length > 0 && !isElsewhere(seen)
      : !isWell(seen) && (withCause(seen, incident).length > 0 || !isElsewhere(seen)),
  );
  incident.members = left.map(({ strategy }) => strategy);

  // One that is paused, or runs only at night, has not tried since. It must not hold back the good news for a day.
  const { easedAt } = incident;
  const stillSuffers = (seen: Observed): boolean =>
    seen.retrying || withCause(seen, incident).some(({ quiet, failedAt = now }) => !quiet && failedAt >= easedAt!);
  if (incident.endedAt || easedAt === undefined || left.some(stillSuffers)) return [];
  incident.endedAt = now;
  return [{ ...notices.recovered(now - incident.since, incident.members), strategies: incident.struck, at: now }];
}
