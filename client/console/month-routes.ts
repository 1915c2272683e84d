// Finance's pages: what each reads.
import { Router } from 'express';
import { readMonths } from '../../activities/admin/console/months.js';
import {
  findProof,
  listLateChanges,
  listMonths,
  monthHistory,
  monthTotals,
  provableStrategies,
  writeWorkbook,
} from '../../activities/months/admin/index.js';
import type { Backend } from './backend.js';
import { numberField } from './fields.js';
import { monthPage, TOTALS_SHOWN } from './pages/month.js';
import { monthsPage } from './pages/months.js';
import { PAGE_SIZE } from './pages/parts.js';
import { Refused } from './refused.js';
import { page, strategyNamed, visitOf } from './respond.js';
import { pageOf } from './routes.js';

const MONTHS_LAST = 15_000;

export function monthRoutes(backend: Backend): Router {
  const { systems } = backend;
  const provable = provableStrategies(systems.config).map(({ name }) => name);
  const router = Router();

  router.get(
    '/months{/:name}',
    page(async (visit, request) => {
      const only = request.params.name && strategyNamed(visit, request.params.name).name;
      if (only && !provable.includes(only)) throw new Refused('notFound');
      const applied = visit.overview!.strategies.filter(
        ({ strategy, problemDetails }) =>
          (only ? strategy === only : provable.includes(strategy)) &&
          problemDetails.every(({ key }) => key !== 'notApplied'),
      );
      // A proof that has just ended, or a change that has just been seen, shows at once.
      const news = applied.map(({ strategy, jobs, problemDetails }) => [
        strategy,
        jobs.flatMap(({ kind, id }) => (kind === 'prove' ? id : [])),
        problemDetails.flatMap(({ kind, message }) => (kind === 'closed-month' ? message : [])),
      ]);
      const names = applied.map(({ strategy }) => strategy);
      const months = await backend.shared(`months ${String(news)}`, MONTHS_LAST, () => readMonths(systems, names));
      return monthsPage(visit, months, pageOf(request), only);
    }),
  );

  router.get(
    '/months/:name/:month',
    page(async (visit, { params, query }) => {
      const strategy = strategyNamed(visit, params.name);
      const months = provable.includes(strategy.name) ? await listMonths(systems, strategy.name) : [];
      const summary = months.find(({ month }) => month === params.month);
      if (!summary) throw new Refused('notFound');
      const [history, totals, late] = await Promise.all([
        monthHistory(systems, strategy.name, summary.month),
        monthTotals(systems, summary.proof, TOTALS_SHOWN + 1),
        listLateChanges(systems, strategy.name, summary.month, {
          after: numberField(query, 'after'),
          limit: PAGE_SIZE + 1,
        }),
      ]);
      return monthPage(visit, { strategy, summary, history, totals, late });
    }),
  );

  router.get('/workbooks/:proof', async ({ params }, response) => {
    const proof = await findProof(systems, params.proof);
    response.attachment(`${proof.strategy}-${proof.month}.xlsx`);
    await writeWorkbook(systems, [proof], response, { language: visitOf(response).language });
  });
  return router;
}
