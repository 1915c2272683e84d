// Turns a page, or an error, into a response.
import type { Logger } from '@temporalio/common';
import type { ErrorRequestHandler, Request, RequestHandler, Response } from 'express';
import { renderToString } from 'preact-render-to-string';
import { explainFault } from '../../activities/contract/catalogue/faults.js';
import type { Explanation } from '../../activities/contract/catalogue/text.js';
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

type Made = Page | string;

/** A route that answers with a page, or with a path to go to. While something is away, its page keeps asking. */
export function page(make: (visit: Visit, request: Request) => Made | Promise<Made>): RequestHandler {
  async function attempt(visit: Visit, request: Request): Promise<Made> {
    const away = (why?: Explanation): Page => ({
      ...errorPage(visit, refusals.cannotShow, why),
      live: true,
      status: 503,
    });
    // The frame says why the hub cannot be read.
    if (visit.overview!.workers === undefined) return away();
    try {
      return await make(visit, request);
    } catch (error) {
      if (error instanceof Fault && error.transient) return away(explainFault(error));
      throw error;
    }
  }
  return async (request, response) => {
    const made = await attempt(visitOf(response), request);
    if (typeof made === 'string') response.redirect(303, made);
    else send(response, made);
  };
}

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
    // A download may have set these.
    response.type('html').removeHeader('Content-Disposition');
    const title = request.method === 'POST' ? refusals.notDone : refusals.cannotShow;
    if (error instanceof Fault) {
      const status = error.kind === 'BadRequest' ? 400 : 503;
      return send(response, {
        ...errorPage(visit, title, explainFault(error)),
        status,
      });
    }
    const { status = 500 } = error;
    if (status >= 500) logger.error('A page failed', { path: request.path, error });
    const why = refusals[error instanceof Refused ? error.reason : status < 500 ? 'badRequest' : 'unexpected'];
    send(response, { ...errorPage(visit, title, why), status });
  };
}
