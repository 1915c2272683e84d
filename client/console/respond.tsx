// Turns a page, or an error, into a response.
import type { Logger } from '@temporalio/common';
import type { ErrorRequestHandler, Request, RequestHandler, Response } from 'express';
import { renderToString } from 'preact-render-to-string';
import { explainFault } from '../../activities/contract/catalogue/faults.js';
import { Fault } from '../../activities/runtime/fault.js';
import { findStrategy } from '../../activities/owner/requests.js';
import type { Strategy } from '../../strategies/model.js';
import { Layout, type Page } from './pages/layout.js';
import { errorPage } from './pages/lists.js';
import { Refused } from './refused.js';
import { VisitContext, type Visit } from './visit.js';
import { refusals } from './words.js';

export const visitOf = (response: Response): Visit => response.locals.visit as Visit;

export function send(response: Response, page: Page): void {
  const html = renderToString(
    <VisitContext.Provider value={visitOf(response)}>
      <Layout {...page} />
    </VisitContext.Provider>,
  );
  response.status(page.status ?? 200).send(`<!doctype html>${html}`);
}

/** A route that answers with a page, or with a path to go to. Without the hub, none has anything to show. */
export function page(make: (visit: Visit, request: Request) => Page | string | Promise<Page | string>): RequestHandler {
  return async (request, response) => {
    const visit = visitOf(response);
    const made = visit.overview!.workers === undefined ? awayPage(visit) : await make(visit, request);
    if (typeof made === 'string') response.redirect(303, made);
    else send(response, made);
  };
}

/** It asks again until the page can be shown. The frame says what is away. */
const awayPage = (visit: Visit): Page => ({ ...errorPage(visit, refusals.cannotShow), live: true, status: 503 });

export function strategyNamed({ config }: Visit, name: unknown): Strategy {
  try {
    return findStrategy(config, name);
  } catch {
    throw new Refused('notFound');
  }
}

export function showErrors(logger: Logger): ErrorRequestHandler {
  // Express knows a handler of errors by its four parameters.
  return (error: Error & { status?: number }, request, response, next) => {
    if (response.headersSent) return next(error);
    const visit = visitOf(response);
    const title = request.method === 'POST' ? refusals.notDone : refusals.cannotShow;
    if (error instanceof Fault) {
      const status = error.kind === 'BadRequest' ? 400 : 503;
      return send(response, {
        ...errorPage(visit, title, explainFault(error)),
        status,
        live: request.method === 'GET' && error.transient,
      });
    }
    const { status = 500 } = error;
    if (status >= 500) logger.error('A page failed', { path: request.path, error });
    const why = refusals[error instanceof Refused ? error.reason : status < 500 ? 'badRequest' : 'unexpected'];
    send(response, { ...errorPage(visit, title, why), status });
  };
}
