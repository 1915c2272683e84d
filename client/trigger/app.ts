// How the trigger answers a call, under one config. It never reads a body, and never logs an address's query.
import { Client, Connection } from '@temporalio/client';
import type { Logger } from '@temporalio/common';
import { Runtime } from '@temporalio/worker';
import express, { type ErrorRequestHandler, type Express, type Request, type Response } from 'express';
import { openHub } from '../../activities/hub/open.js';
import { ownerSignaller } from '../../activities/owner/signal.js';
import { callTaker, strategiesCalled } from '../../activities/owner/trigger.js';
import { Fault, MustWait } from '../../activities/runtime/fault.js';
import { within } from '../../activities/runtime/within.js';
import type { Config } from '../../strategies/model.js';
import { readTemporalSettings } from '../../worker/temporal-settings.js';
import { cameSafely, dropForwardedPorts, isSecret } from '../listening.js';

export interface TriggerApp {
  app: Express;
  close(): Promise<unknown>;
}

/** A person in Kingdee may be waiting for the plug-in that calls. */
const ANSWER_TIME = 3000;
const WARN_EVERY = 60_000;

const REFUSALS = {
  cleartext: [403, 'The secret came in clear text. Call over TLS, or through a proxy that trigger.proxies names.'],
  'wrong-secret': [401, 'Give the secret, as in POST /sync/NAME?key=SECRET.'],
  'bad-request': [400, 'Call POST /sync/NAME?key=SECRET, where NAME is a strategy or a form.'],
  'unknown-name': [404, 'No strategy that moves rows has this name, or reads this form.'],
  'no-calls-left': [429, "What is left of today's calls to Kingdee is kept for the scheduled syncs."],
  unavailable: [503, 'The call could not be passed on to Temporal. The next sync brings the change.'],
} as const;

export function openTriggerApp(config: Config, logger: Logger): TriggerApp {
  const settings = config.trigger!;
  const { namespace, connection } = readTemporalSettings(config.temporal);
  const client = new Client({ connection: Connection.lazy(connection), namespace });
  const hub = openHub(config, 1);
  const takeCall = callTaker(config, hub, ownerSignaller(client, config));
  const calls = Runtime.instance()
    .metricMeter.withTags({ namespace, task_queue: config.temporal.taskQueue })
    .createCounter('kdflow_trigger_calls', undefined, 'Calls to the trigger, by outcome');
  const warnedAt = new Map<string, number>();

  function refuse(response: Response, outcome: keyof typeof REFUSALS, details: object = {}): void {
    const [status, error] = REFUSALS[outcome];
    calls.add(1, { outcome });
    if (performance.now() - (warnedAt.get(outcome) ?? -Infinity) > WARN_EVERY) {
      warnedAt.set(outcome, performance.now());
      logger.warn('The trigger refused a call', { outcome, address: response.req.ip, ...details });
    }
    response.status(status).json({ error });
  }

  function hasSecret({ query: { key }, headers }: Request): boolean {
    // A + that was not escaped arrives as a space.
    const inAddress = typeof key === 'string' ? [key, key.replaceAll(' ', '+')] : [];
    const given = [...inAddress, /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? []].flat();
    const secrets = [settings.secret, settings.previousSecret ?? []].flat();
    return given.some((one) => secrets.some((secret) => isSecret(one, secret)));
  }

  const app = express().set('trust proxy', settings.proxies).set('etag', false).disable('x-powered-by');
  app.use(dropForwardedPorts, (request, response, next) => {
    if (!cameSafely(request, settings)) refuse(response, 'cleartext');
    else if (!hasSecret(request)) refuse(response, 'wrong-secret');
    else next();
  });
  app.post('/sync/:name', async ({ params: { name }, query: { from } }, response) => {
    const strategies = strategiesCalled(config, name.trim(), typeof from === 'string' ? from : undefined);
    if (strategies.length === 0) return refuse(response, 'unknown-name', { name: name.slice(0, 100) });
    const results = await Promise.allSettled(strategies.map((one) => within(ANSWER_TIME, takeCall(one), tooLate)));
    const error = results.find((result) => result.status === 'rejected')?.reason as unknown;
    if (error instanceof MustWait) response.set('Retry-After', String(Math.ceil((error.retryAfter ?? 0) / 1000)));
    if (error) return refuse(response, error instanceof MustWait ? 'no-calls-left' : 'unavailable', { error });
    calls.add(1, { outcome: 'taken' });
    // Not 202, which some senders of events take for a failure.
    response.json({ strategies: strategies.map((strategy) => strategy.name) });
  });
  const onBadAddress: ErrorRequestHandler = (error, _request, response, next) =>
    response.headersSent ? next(error) : refuse(response, 'bad-request');
  app.use((_request: Request, response: Response) => refuse(response, 'bad-request'), onBadAddress);
  return { app, close: () => Promise.all([hub.close(), client.connection.close()]) };
}

function tooLate(): never {
  throw new Fault('Unavailable', 'Temporal or the hub did not answer in time.');
}
