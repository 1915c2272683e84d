// Turns a page, or an error, into a response.
import type { Logger } from '@temporalio/common';
import type { ErrorRequestHandler, Request, RequestHandler, Response } from 'express';
import { renderToString } from 'preact-render-to-string';
import { explainFault } from '../../activities/contract/catalogue/faults.js';
import type { Explanation, Text } from '../../activities/contract/catalogue/text.js';
import { Fault } from '../../activities/runtime/fault.js';
import { JustDone } from './pages/activity.js';
import { Layout, type Page } from './pages/layout.js';
import { Card, Explained, Heading } from './pages/parts.js';
import { Refused } from './refused.js';
import { VisitContext, type Visit } from './visit.js';
import { refusals } from './words/access.js';

export const visitOf = (response: Response): Visit => response.locals.visit as Visit;

export function send(response: Response, page: Page): void {
  const visit = visitOf(response);
  const html = renderToString(
    <VisitContext.Provider value={visit}>
      <Layout {...page}>{visit.done && <JustDone action={visit.done} />}</Layout>
    </VisitContext.Provider>,
  );
  response.status(page.status ?? 200).send(`<!doctype html>${html}`);
}

function errorPage({ t }: Visit, status: number, title: Text, why?: Text | Explanation): Page {
  const content = (
    <>
      <Heading title={t(title)} />
      {why && ('what' in why ? <Explained tone="bad" said={why} /> : <Card>{t(why)}</Card>)}
    </>
  );
  return { title, status, content };
}

type Made = Page | string;

/** A route that answers with a page, or with a path to go to. While something is away, its page keeps asking. */
export function page(make: (visit: Visit, request: Request) => Made | Promise<Made>): RequestHandler {
  async function attempt(visit: Visit, request: Request): Promise<Made> {
    const away = (why?: Explanation): Page => ({ ...errorPage(visit, 503, refusals.cannotShow, why), live: true });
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

export function showErrors(logger: Logger): ErrorRequestHandler {
  // Express knows a handler of errors by its four parameters.
  return (error: Error & { status?: number }, request, response, next) => {
    if (response.headersSent) return next(error);
    const visit = visitOf(response);
    // A download may have set these.
    response.type('html').removeHeader('Content-Disposition');
    const title = request.method === 'POST' ? refusals.notDone : refusals.cannotShow;
    if (error instanceof Fault)
      return send(response, errorPage(visit, error.kind === 'BadRequest' ? 400 : 503, title, explainFault(error)));
    const { status = 500 } = error;
    if (status >= 500) logger.error('A page failed', { path: request.path, error });
    const why = refusals[error instanceof Refused ? error.reason : status < 500 ? 'badRequest' : 'unexpected'];
    send(response, errorPage(visit, status, title, why));
  };
}
