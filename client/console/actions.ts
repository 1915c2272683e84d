// What an operator can do. Each is what the command of the same name does, and each is recorded first.
import type { Logger } from '@temporalio/common';
import { Router, type Request, type RequestHandler, type Response } from 'express';
import type { MonthRequest } from '../../activities/months/admin/closing.js';
import {
  acknowledgeChanges,
  closeMonth,
  provableStrategies,
  reopenMonth,
} from '../../activities/months/admin/index.js';
import type { Hub } from '../../activities/months/admin/open.js';
import type { JobKind } from '../../activities/contract/jobs.js';
import { iso } from '../../activities/contract/owner.js';
import { recordAction, recordOutcome, type Action } from '../../activities/hub/actions.js';
import { acceptLetters } from '../../activities/hub/dead-letters.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { readMonth } from '../../activities/months/jobs/input.js';
import { readPauseEnd } from '../../activities/owner/pause-end.js';
import { readJobInput } from '../../activities/owner/requests.js';
import { Fault } from '../../activities/runtime/fault.js';
import { withoutSecrets } from '../../activities/runtime/secrets.js';
import { lacksWorker } from '../hub-lookups.js';
import { startJob } from '../jobs/follow.js';
import { signalOwners } from '../signal-owners.js';
import type { Backend } from './backend.js';
import { causeIn, field, fieldList } from './fields.js';
import { pausePage } from './pages/forms.js';
import { Refused } from './refused.js';
import { page, send, strategyNamed, visitOf } from './respond.js';
import { pathWith } from './visit.js';
import { acting, type actions } from './words.js';

type Ending = Pick<Action, 'outcome'> & { answer?: string };

/** An action whose input has been checked. */
interface Deed {
  input: Action['input'];
  run: () => Promise<Ending>;
}

interface Asked {
  /** Absent for all of them. */
  strategy?: string;
  by?: string;
  form: unknown;
}

type Kind = keyof typeof actions;

const LONGEST_TEXT = 255;
/** Who signs a month on a console with no logins. */
const NO_LOGIN = 'console';

const textOf = (form: unknown, name: string): string => field(form, name).slice(0, LONGEST_TEXT).toWellFormed();

function deedsOf(backend: Backend) {
  const config = backend.config();
  const unlessWaiting = async (outcome: Ending['outcome']): Promise<Ending['outcome']> =>
    (await lacksWorker(backend)) ? 'waiting' : outcome;

  const signal = (name: 'pause' | 'resume', { strategy }: Asked, input: Action['input'], more = {}): Deed => ({
    input,
    async run() {
      const names = strategy ? [strategy] : Object.keys(config.strategies);
      const answers = await signalOwners(backend, name, names, { ...input, ...more, all: !strategy || undefined });
      const refusals = answers.filter(({ refused }) => refused);
      const answer = (refusals.length > 0 ? refusals : answers).map(({ text }) => text).join('\n');
      return { outcome: refusals.length > 0 ? 'refused' : await unlessWaiting('done'), answer };
    },
  });

  function job(kind: JobKind, { strategy, by }: Asked, input: Action['input'], flags: object = input): Deed {
    const names = strategy || kind !== 'prove' ? [strategy] : provableStrategies(config).map(({ name }) => name);
    const inputs = names.map((name) => ({
      ...flags,
      strategy: readJobInput(config, kind, { strategy: name, ...flags }).strategy,
    }));
    async function run(): Promise<Ending> {
      const origin = `from the console${by ? `, by ${by}` : ''}`;
      const started = await Promise.all(inputs.map((each) => startJob(backend, kind, each, origin)));
      return {
        outcome: await unlessWaiting('started'),
        answer: started.map(({ workflowId }) => workflowId).join('\n'),
      };
    }
    return { input, run };
  }

  function signing(
    { strategy, by = NO_LOGIN, form }: Asked,
    sign: (systems: Hub, request: MonthRequest) => Promise<unknown>,
  ): Deed {
    if (!strategy) throw new Refused('badRequest');
    const input = { month: readMonth(field(form, 'month')), note: textOf(form, 'note') };
    const request = { strategy, by, month: input.month, note: input.note || undefined };
    return { input, run: () => sign(backend.systems, request).then(() => ({ outcome: 'done' })) };
  }

  function acknowledging(asked: Asked): Deed {
    const ids = fieldList(asked.form, 'change').map(Number).filter(Number.isSafeInteger);
    if (ids.length === 0) throw new Refused('noneTicked');
    const deed = signing(asked, (systems, request) => acknowledgeChanges(systems, { ...request, ids }));
    return { ...deed, input: { ...deed.input, changes: ids.join(', ') } };
  }

  function accepting({ strategy, form }: Asked, undo: boolean): Deed {
    const [cause, note] = [causeIn(form), textOf(form, 'note')];
    const bills = field(form, 'all') ? undefined : [...new Set(fieldList(form, 'bill'))];
    if (!strategy) throw new Refused('badRequest');
    if (bills?.length === 0) throw new Refused('noneTicked');
    return {
      input: { bills: bills?.join(', ') ?? '', column: cause.column ?? '', cause: cause.reason, note },
      async run() {
        const acceptance = { bills, cause, note: note || undefined, undo };
        const count = await acceptLetters(backend.hub().lane(strategy), strategyId(config, strategy), acceptance);
        return { outcome: count > 0 ? 'done' : 'refused', answer: `Dead letters changed: ${count}` };
      },
    };
  }

  const posted = {
    resume: (asked) => signal('resume', asked, {}),
    sync: (asked) => job('sync', asked, {}),
    'replay-bill': (asked) => job('replay', asked, { bills: field(asked.form, 'bill') }),
    'replay-letters': (asked) => job('replay', asked, {}, { deadLetters: true }),
    prove: (asked) => job('prove', asked, { month: field(asked.form, 'month') }),
    close: (asked) => signing(asked, closeMonth),
    acknowledge: acknowledging,
    reopen: (asked) => signing(asked, reopenMonth),
    accept: (asked) => accepting(asked, false),
    unaccept: (asked) => accepting(asked, true),
  } satisfies Record<Exclude<Kind, 'pause'>, (asked: Asked) => Deed>;
  return { posted, pause: (asked: Asked, input: Action['input']) => signal('pause', asked, input, { by: asked.by }) };
}

const operatorsOnly: RequestHandler = (_request, response, next) =>
  next(visitOf(response).person!.mayAct ? undefined : new Refused('mayOnlyLook'));

export function actingRoutes(backend: Backend, logger: Logger): Router {
  const [config, hub] = [backend.config(), backend.hub()];
  const deeds = deedsOf(backend);
  const router = Router();

  function askedIn({ body: form, params }: Request, response: Response): Asked {
    const visit = visitOf(response);
    const name = params.name ?? field(form, 'strategy');
    return { strategy: name ? strategyNamed(visit, name).name : undefined, by: visit.person!.name ?? undefined, form };
  }

  async function perform(kind: Kind, asked: Asked, { input, run }: Deed, request: Request, response: Response) {
    const action = {
      kind,
      input,
      person: asked.by ?? null,
      address: request.ip ?? '',
      strategy: asked.strategy ?? null,
    };
    const id = await hub.transaction((tx) => recordAction(tx, config.temporal.taskQueue, action));
    const { outcome, answer } = await run().catch((error: Error): Ending => ({
      outcome: error instanceof Fault && !error.transient ? 'refused' : 'failed',
      answer: error.message,
    }));
    logger.info('Action', { id, kind, strategy: action.strategy, person: action.person, outcome });
    // It has been done, so an error here must not say that it was not.
    await recordOutcome(hub, id, outcome, answer && withoutSecrets(answer, config.secrets)).catch((error: unknown) => {
      logger.warn('The outcome of an action was not recorded', { id, error });
    });
    backend.forget();
    response.redirect(303, pathWith(field(asked.form, 'back'), { done: id }));
  }

  for (const [kind, deedOf] of Object.entries(deeds.posted)) {
    router.post(`/actions/${kind}`, operatorsOnly, (request, response) => {
      const asked = askedIn(request, response);
      return perform(kind as Kind, asked, deedOf(asked), request, response);
    });
  }

  const pausing = ['/pause', '/strategies/:name/pause'];
  router.get(
    pausing,
    operatorsOnly,
    page((visit, request) => pausePage(visit, askedIn(request, request.res!).strategy)),
  );
  router.post(pausing, operatorsOnly, (request, response) => {
    const [visit, asked] = [visitOf(response), askedIn(request, response)];
    const typed = {
      reason: textOf(asked.form, 'reason'),
      until: field(asked.form, 'until'),
    };
    const askAgain = (error: 'noReason' | 'badUntil'): void =>
      send(response, { ...pausePage(visit, asked.strategy, { ...typed, error: acting[error] }), status: 400 });
    const input: Action['input'] = { reason: typed.reason };
    if (!typed.reason) return askAgain('noReason');
    try {
      if (typed.until) input.until = iso(readPauseEnd(typed.until, visit.zone).at);
    } catch {
      return askAgain('badUntil');
    }
    return perform('pause', asked, deeds.pause(asked, input), request, response);
  });
  return router;
}
