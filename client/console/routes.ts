// The pages that only look: what each reads.
import { Router, type Request } from 'express';
import { rateLimit } from 'express-rate-limit';
import { readDays } from '../../activities/admin/console/days.js';
import { isTraceable, searchBill } from '../../activities/admin/console/search.js';
import { readDetails } from '../../activities/admin/console/strategy.js';
import { readTransit, transitStrategies } from '../../activities/admin/console/transit.js';
import type { StrategyOverview } from '../../activities/admin/overview.js';
import { traceBill } from '../../activities/journal/trace/index.js';
import { readActions } from '../../activities/hub/actions.js';
import { letterGroups, lettersInGroup, type LetterGroup } from '../../activities/hub/dead-letters.js';
import { readRuns } from '../../activities/hub/runs.js';
import { strategyId } from '../../activities/hub/strategies.js';
import type { Backend } from './backend.js';
import { causeIn, field, numberField } from './fields.js';
import { billPage, searchPage } from './pages/bill.js';
import { lettersPage } from './pages/letters.js';
import { activityPage, jobsPage } from './pages/lists.js';
import { mappingPage } from './pages/mapping.js';
import { overviewPage } from './pages/overview.js';
import { PAGE_SIZE } from './pages/parts.js';
import { strategyPage } from './pages/strategy.js';
import { transitPage } from './pages/transit.js';
import { Refused } from './refused.js';
import { page, send, strategyNamed, visitOf } from './respond.js';
import { jobInTemporal } from './temporal-links.js';
import { paths, type Visit } from './visit.js';
import { frame } from './words.js';

const MINUTE = 60_000;
const TRACES_A_MINUTE = 30;
const LONGEST_NUMBER = 255;

export const pageOf = ({ query }: Request): number => numberField(query, 'page') ?? 1;
export const skipOf = (request: Request): number => (pageOf(request) - 1) * PAGE_SIZE;

const seenOf = ({ overview }: Visit, name: string): StrategyOverview =>
  overview!.strategies.find(({ strategy }) => strategy === name)!;

function numberOf({ query }: Request): string {
  const number = field(query, 'number');
  if (number.length > LONGEST_NUMBER) throw new Refused('badRequest');
  return number;
}

export function lookingRoutes(backend: Backend): Router {
  const [config, hub] = [backend.config(), backend.hub()];
  const router = Router();

  /** Grouping many letters is slow, so it is done again only when their number changes, or after a while. */
  function groupsOf({ strategy, openDeadLetters, acceptedDeadLetters }: StrategyOverview): Promise<LetterGroup[]> {
    const key = `letters ${strategy} ${openDeadLetters} ${acceptedDeadLetters}`;
    return backend.shared(key, MINUTE, () => letterGroups(hub, strategyId(config, strategy)));
  }

  router.get('/', (_request, response) => send(response, overviewPage(visitOf(response))));
  router.get('/pulse', (_request, response) => send(response, { title: frame.overview, content: null }));

  router.get(
    '/strategies/:name',
    page(async (visit, { params }) => {
      const strategy = strategyNamed(visit, params.name);
      const seen = seenOf(visit, strategy.name);
      const [details, groups, days] = await Promise.all([
        readDetails(hub, config, seen),
        groupsOf(seen),
        backend.shared(`days ${strategy.name}`, MINUTE / 2, () => readDays(hub, config, strategy)),
      ]);
      return strategyPage(visit, { strategy, seen, groups, days, ...details });
    }),
  );

  router.get(
    '/strategies/:name/letters',
    page(async (visit, request) => {
      const strategy = strategyNamed(visit, request.params.name);
      const cause = Object.entries(causeIn(request.query));
      const groups = await groupsOf(seenOf(visit, strategy.name));
      const group = groups.find((each) => cause.every(([key, value]) => each[key as keyof LetterGroup] === value));
      const letters = group
        ? await lettersInGroup(hub, strategyId(config, strategy.name), group, PAGE_SIZE, skipOf(request))
        : [];
      return lettersPage(visit, { strategy, group, letters, page: pageOf(request) });
    }),
  );

  router.get(
    '/strategies/:name/jobs',
    page(async (visit, request) => {
      const { name } = strategyNamed(visit, request.params.name);
      const runs = await readRuns(hub, strategyId(config, name), PAGE_SIZE + 1, { skip: skipOf(request) });
      return jobsPage(visit, name, runs, pageOf(request));
    }),
  );

  router.get(
    '/strategies/:name/jobs/:job',
    page((visit, { params }) => jobInTemporal(backend, strategyNamed(visit, params.name), String(params.job))),
  );

  router.get(
    '/strategies/:name/mapping',
    page((visit, { params }) => {
      const strategy = strategyNamed(visit, params.name);
      if (strategy.kind === 'keep-alive') throw new Refused('notFound');
      return mappingPage(visit, strategy);
    }),
  );

  router.get(
    '/bills',
    page(async (visit, request) => {
      const typed = numberOf(request);
      const search = typed ? await searchBill(backend.systems, typed) : undefined;
      const only = search?.found.length === 1 && search.unsearched.length === 0 && search.found[0];
      return only ? paths.bill(only.strategy, only.number) : searchPage(visit, typed, search);
    }),
  );

  // Each trace calls Kingdee, whose budget the syncs need.
  const gently = rateLimit({
    limit: TRACES_A_MINUTE,
    windowMs: MINUTE,
    validate: false,
    handler: (_request, _response, next) => next(new Refused('tooManyTraces')),
  });
  router.get(
    '/strategies/:name/bill',
    gently,
    page(async (visit, request) => {
      const [strategy, typed] = [strategyNamed(visit, request.params.name), numberOf(request)];
      if (!typed || !isTraceable(strategy)) throw new Refused('notFound');
      return billPage(visit, strategy, typed, await traceBill(backend.systems, strategy, typed));
    }),
  );

  router.get(
    '/transit',
    page(async (visit, request) => {
      const isSetUp = transitStrategies(config).length > 0;
      const transit = isSetUp ? await backend.shared('transit', MINUTE, () => readTransit(hub, config)) : undefined;
      return transitPage(visit, transit, field(request.query, 'show'), pageOf(request));
    }),
  );

  router.get(
    '/activity',
    page(async (visit, request) => {
      const actions = await readActions(hub, config.temporal.taskQueue, {
        limit: PAGE_SIZE + 1,
        skip: skipOf(request),
      });
      return activityPage(visit, actions, pageOf(request));
    }),
  );
  return router;
}
