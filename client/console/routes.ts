// The addresses that only look. Each page reads what it shows.
import { Router } from 'express';
import { rateLimit } from 'express-rate-limit';
import { findProof, latestOfMonth } from '../../activities/months/admin/index.js';
import { readMonth } from '../../activities/months/jobs/input.js';
import { writeWorkbook } from '../../activities/months/workbook/index.js';
import { activityPage } from './pages/activity.js';
import { billPage, searchPage } from './pages/bill.js';
import { jobsPage } from './pages/jobs.js';
import { lettersPage } from './pages/letters.js';
import { mappingPage } from './pages/mapping.js';
import { monthPage } from './pages/month.js';
import { monthsPage } from './pages/months.js';
import { overviewPage } from './pages/overview.js';
import { strategyPage } from './pages/strategy.js';
import { tieOutsPage } from './pages/tie-outs.js';
import { Refused } from './refused.js';
import { reportsPage } from './reports/list.js';
import { download, reportPage } from './reports/report.js';
import { page, send, visitOf } from './respond.js';
import { jobInTemporal } from './temporal-links.js';
import { frame } from './words/frame.js';

const MINUTE = 60_000;
const TRACES_A_MINUTE = 30;

export function lookingRoutes(): Router {
  // Each trace calls Kingdee, whose budget the syncs need.
  const gently = rateLimit({
    limit: TRACES_A_MINUTE,
    windowMs: MINUTE,
    validate: false,
    handler: (_request, _response, next) => next(new Refused('tooManyTraces')),
  });
  return Router()
    .get('/', (_request, response) => send(response, overviewPage(visitOf(response))))
    .get('/pulse', (_request, response) => send(response, { title: frame.overview, content: null }))
    .get('/strategies/:name', page(strategyPage))
    .get('/strategies/:name/letters', page(lettersPage))
    .get('/strategies/:name/jobs', page(jobsPage))
    .get('/strategies/:name/jobs/:job', page(jobInTemporal))
    .get('/strategies/:name/mapping', page(mappingPage))
    .get('/strategies/:name/bill', gently, page(billPage))
    .get('/bills', page(searchPage))
    .get('/reports', page(reportsPage))
    .get('/reports/:name', page(reportPage))
    .get('/reports/:name/:format', download)
    .get('/activity', page(activityPage))
    .get('/months{/:name}', page(monthsPage))
    .get('/months/:name/:month', page(monthPage))
    .get('/tie-outs/:month', page(tieOutsPage))
    .get('/workbooks/month/:month', async ({ params }, response) => {
      const { backend, language } = visitOf(response);
      const month = readMonth(params.month);
      const { proofs, unfinished } = await latestOfMonth(backend.systems, month);
      if (proofs.length === 0) throw new Refused('notFound');
      response.attachment(`${month}.xlsx`);
      await writeWorkbook(backend.systems, proofs, response, { language, unfinished, isOfAll: true });
    })
    .get('/workbooks/:proof', async ({ params }, response) => {
      const { backend, language } = visitOf(response);
      const proof = await findProof(backend.systems, params.proof);
      response.attachment(`${proof.strategy}-${proof.month}.xlsx`);
      await writeWorkbook(backend.systems, [proof], response, { language });
    });
}
