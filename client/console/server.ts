// The console's web server. A request passes the guards, then the login, and only then reaches a page.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Client } from '@temporalio/client';
import type { Logger } from '@temporalio/common';
import express, { Router, type Express } from 'express';
import { readActions } from '../../activities/hub/actions.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Config } from '../../strategies/model.js';
import { hasLogins, logIn, personOf, sessions, slowWrongPasswords } from './access.js';
import { actingRoutes } from './acting-routes.js';
import { openBackend, type Backend } from './backend.js';
import { field, numberField } from './fields.js';
import { knownHostsOnly, ownPagesOnly, securityHeaders } from './guards.js';
import { loginPage } from './pages/forms.js';
import { Refused } from './refused.js';
import { send, showErrors, visitOf } from './respond.js';
import { lookingRoutes } from './routes.js';
import { createServer, dropForwardedPorts, requireSafeAccess, safeAccessOnly } from './transport.js';
import { beginVisit, pathWith } from './visit.js';
import { login } from './words.js';

export interface RunningConsole {
  /** Where it listens. */
  url: string;
  stop(): Promise<void>;
}

export interface ConsoleOptions {
  logger: Logger;
  /** In place of the config's Temporal. */
  temporal?: () => Promise<Client>;
}

export async function startConsole(config: Config, { logger, temporal }: ConsoleOptions): Promise<RunningConsole> {
  requireSafeAccess(config.console);
  const server = createServer(config);
  const { listen, tls } = config.console;
  const host = listen.slice(0, listen.lastIndexOf(':'));
  const backend = openBackend(config, temporal);
  server
    .on('request', appFor(backend, logger))
    .listen(Number(listen.slice(host.length + 1)), host.replace(/^\[|\]$/g, ''));
  await once(server, 'listening').catch(async ({ code }: NodeJS.ErrnoException) => {
    await backend.close();
    throw new Fault(
      'Config',
      `The console cannot listen at ${listen} (${code}). Give it another address with --listen.`,
    );
  });
  return {
    url: `${tls ? 'https' : 'http'}://${host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close().closeAllConnections();
      await backend.close();
    },
  };
}

function appFor(backend: Backend, logger: Logger): Express {
  const config = backend.config();
  const settings = config.console;
  const app = express().set('trust proxy', settings.proxies).set('etag', false);
  // The config says that browsers use TLS, whether or not the proxy tells of it.
  if (settings.url?.startsWith('https:')) Object.defineProperty(app.request, 'secure', { value: true });

  app.use(securityHeaders(), (request, response, next) => {
    response.set('Cache-Control', 'no-store').locals.visit = beginVisit(backend, request, response);
    next();
  });
  app.use(dropForwardedPorts, knownHostsOnly(settings), safeAccessOnly(settings), ownPagesOnly(settings));
  app.use('/assets', assets());
  app.use(express.urlencoded({ extended: false, limit: '100kb' }));
  if (hasLogins(settings)) app.use(sessions(settings, config.temporal.taskQueue), loginRoutes(config, logger));

  app.use(async (request, response, next) => {
    const visit = visitOf(response);
    visit.person = personOf(settings, request);
    // A form is not sent again after the login, but its page is shown.
    const wanted = request.method === 'POST' ? pathWith(field(request.body, 'back')) : visit.here();
    if (!visit.person) return response.redirect(303, pathWith('/login', { next: wanted === '/' ? undefined : wanted }));
    visit.overview = await backend.overview();
    const id = numberField(request.query, 'done');
    if (id && visit.overview.workers !== undefined)
      [visit.done] = await readActions(backend.hub(), config.temporal.taskQueue, { id });
    next();
  });
  app.use(lookingRoutes(), actingRoutes(logger));
  app.use((_request, _response, next) => next(new Refused('notFound')));
  return app.use(showErrors(logger));
}

/** From the installed packages: the console fetches nothing from the internet. */
function assets(): Router {
  const { resolve } = createRequire(import.meta.url);
  const libraries = {
    '/chart.js': join(dirname(resolve('chart.js')), 'chart.umd.min.js'),
    '/idiomorph.js': resolve('idiomorph/dist/idiomorph.esm.js'),
  };
  const router = Router().use((_request, response, next) => (response.set('Cache-Control', 'no-cache'), next()));
  // kdflow may be installed under a folder such as .nvm.
  for (const [path, file] of Object.entries(libraries))
    router.get(path, (_, response) => response.sendFile(file, { dotfiles: 'allow' }));
  return router.use(
    express.static(fileURLToPath(new URL('assets', import.meta.url)), { fallthrough: false, index: false }),
  );
}

function loginRoutes(config: Config, logger: Logger): Router {
  const router = Router();
  const slowing = slowWrongPasswords((request, response) =>
    send(response, { ...loginPage(visitOf(response), field(request.body, 'name'), login.tooMany), status: 429 }),
  );
  router.get('/login', (_request, response) => send(response, loginPage(visitOf(response))));
  router.post('/login', ...slowing, async (request, response) => {
    const person = await logIn(config.console, request);
    // What was typed as a name may be a password, so it is not logged.
    logger.log(person ? 'INFO' : 'WARN', person ? 'Logged in' : 'Wrong name or password', {
      person,
      address: request.ip,
    });
    if (person) return response.redirect(303, pathWith(field(request.query, 'next')));
    send(response, { ...loginPage(visitOf(response), field(request.body, 'name'), login.wrong), status: 401 });
  });
  router.post('/logout', (request, response) => request.session.destroy(() => response.redirect(303, '/login')));
  return router;
}
