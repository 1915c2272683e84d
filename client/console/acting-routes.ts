// The addresses that act. Each action is recorded before it is done, and its outcome afterwards.
import type { Logger } from '@temporalio/common';
import { Router, type Request, type RequestHandler } from 'express';
import { explainFault } from '../../activities/contract/catalogue/faults.js';
import { recordAction, recordOutcome } from '../../activities/hub/actions.js';
import { Fault } from '../../activities/runtime/fault.js';
import { textWithoutSecrets, withoutSecrets } from '../../activities/runtime/secrets.js';
import { ACTIONS, type ActionKind, type Asked, type Ending } from './actions.js';
import { field } from './fields.js';
import { pausePage } from './pages/forms.js';
import { reopenPage } from './pages/late-changes.js';
import { Refused } from './refused.js';
import { page, send, visitOf } from './respond.js';
import { pathWith, strategyNamed, type Visit } from './visit.js';
import { refusals } from './words/access.js';

/** A pause has a page of its own, which asks for its reason. */
const PAUSE_PATHS = ['/pause', '/strategies/:name/pause'];

const operatorsOnly: RequestHandler = (_request, response, next) =>
  next(visitOf(response).person!.mayAct ? undefined : new Refused('mayOnlyLook'));

function askedIn(visit: Visit, { body: form, params }: Request): Asked {
  const name = params.name ?? field(form, 'strategy');
  const strategy = name ? strategyNamed(visit, name).name : undefined;
  return { ...visit, strategy, by: visit.person!.name ?? undefined, form };
}

/** After a fault that may pass, the action may still have been done. */
function endingOf(error: Error): Ending {
  if (!(error instanceof Fault)) return { outcome: 'unconfirmed', answer: error.message, said: refusals.unexpected };
  return {
    outcome: error.transient ? 'unconfirmed' : 'refused',
    answer: error.message,
    said: explainFault(error).what,
  };
}

const perform =
  (kind: ActionKind, logger: Logger): RequestHandler =>
  async (request, response) => {
    const asked = askedIn(visitOf(response), request);
    const { backend, config, strategy = null, by: person = null, form } = asked;
    const checked = ACTIONS[kind](asked);
    if ('content' in checked) return send(response, { ...checked, status: 400 });

    const action = { kind, input: checked.input, person, address: request.ip ?? '', strategy };
    const hub = backend.hub();
    const id = await hub.transaction((tx) => recordAction(tx, config.temporal.taskQueue, action, checked.awaited));
    const { outcome, answer, said } = await checked.run(id).catch(endingOf);
    logger.info('Action', { id, kind, strategy, person, outcome });
    // It has been done, so an error here must not say that it was not.
    const { secrets } = config;
    await recordOutcome(
      hub,
      id,
      outcome,
      answer && withoutSecrets(answer, secrets),
      said && textWithoutSecrets(said, secrets),
    ).catch((error: unknown) => {
      logger.warn('The outcome of an action was not recorded', { id, error });
    });
    backend.forget();
    response.redirect(303, pathWith(field(form, 'back'), { done: id }));
  };

export function actingRoutes(logger: Logger): Router {
  const askForReason = page((visit, request) => pausePage(visit, askedIn(visit, request).strategy));
  const router = Router()
    .get(PAUSE_PATHS, operatorsOnly, askForReason)
    .get('/months/:name/:month/reopen', operatorsOnly, page(reopenPage));
  for (const kind of Object.keys(ACTIONS) as ActionKind[])
    router.post(kind === 'pause' ? PAUSE_PATHS : `/actions/${kind}`, operatorsOnly, perform(kind, logger));
  return router;
}
