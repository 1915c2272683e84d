// The console's web server. A request passes the guards, then the login, and only then reaches a page.
import http from 'node:http';
import https from 'node:https';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import type { Client } from '@temporalio/client';
import type { Logger } from '@temporalio/common';
import express, { Router, type Express, type RequestHandler } from 'express';
import { Fault } from '../../activities/runtime/fault.js';
import type { Config } from '../../strategies/model.js';
import { dropForwardedPorts, listenAt, readCertificate } from '../listening.js';
import { actionsOf } from './action-record.js';
import { hasLogins, logIn, personOf, sessions, slowWrongPasswords } from './access.js';
import { actingRoutes } from './acting-routes.js';
import { openBackend, type Backend } from './backend.js';
import { field, numberField } from './fields.js';
import { knownHostsOnly, ownPagesOnly, securityHeaders } from './guards.js';
import { loginPage } from './pages/forms.js';
import { Refused } from './refused.js';
import { send, showErrors, visitOf } from './respond.js';
import { lookingRoutes } from './routes.js';
import { requireSafeAccess, safeAccessOnly } from './transport.js';
import { beginVisit, pathWith } from './visit.js';
import { login } from './words/access.js';

export interface RunningConsole {
  /** Where it listens. */
  url: string;
  /** Answers from now on by this config. Where it listens, and whether with TLS, stay as they are. */
  follow: (config: Config) => Promise<void>;
  stop(): Promise<void>;
}

export interface ConsoleOptions {
  logger: Logger;
  /** In place of the config's Temporal. */
  temporal?: () => Promise<Client>;
}

/** The pages for one config. */
interface Site {
  backend: Backend;
  logins: RequestHandler[];
  app: Express;
}

/** How long a request that is under way may go on with the config before. */
const TIME_TO_FINISH = 120_000;

export async function startConsole(config: Config, { logger, temporal }: ConsoleOptions): Promise<RunningConsole> {
  requireSafeAccess(config.console);
  const { listen, tls } = config.console;
  const server = tls ? https.createServer(readCertificate(config, 'console')!) : http.createServer();

  /** People stay logged in, and wrong passwords stay counted, unless the console's own settings have changed. */
  function openSite(next: Config, before?: Site): Site {
    const backend = openBackend(next, temporal);
    const isSame = before && isDeepStrictEqual(before.backend.config().console, next.console);
    const logins = isSame ? before.logins : loginHandlers(next, logger);
    return { backend, logins, app: appFor(backend, logins, logger) };
  }
  let site = openSite(config);
  const open = new Set([site.backend]);
  const close = (backend: Backend): Promise<void> | false => open.delete(backend) && backend.close();

  server.on('request', (request, response) => void site.app(request, response));
  const url = await listenAt(server, listen).catch(async ({ code }: NodeJS.ErrnoException) => {
    await close(site.backend);
    throw new Fault(
      'Config',
      `The console cannot listen at ${listen} (${code}). Give it another address with --listen.`,
    );
  });
  return {
    url,
    follow(next) {
      const moves = next.console.listen !== listen || !next.console.tls !== !tls;
      if (moves) logger.warn('A change to console.listen, or turning its TLS on or off, takes a restart');
      const kept = moves
        ? { ...next, console: { ...next.console, listen, tls: tls && (next.console.tls ?? tls) } }
        : next;
      requireSafeAccess(kept.console);
      if (server instanceof https.Server) server.setSecureContext(readCertificate(kept, 'console')!);
      const old = site.backend;
      site = openSite(kept, site);
      open.add(site.backend);
      setTimeout(() => void close(old), TIME_TO_FINISH).unref();
      return Promise.resolve();
    },
    async stop() {
      server.close().closeAllConnections();
      await Promise.all([...open].map(async (backend) => close(backend)));
    },
  };
}

const loginHandlers = (config: Config, logger: Logger): RequestHandler[] =>
  hasLogins(config.console) ? [sessions(config.console, config.temporal.taskQueue), loginRoutes(config, logger)] : [];

function appFor(backend: Backend, logins: RequestHandler[], logger: Logger): Express {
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
  for (const handler of logins) app.use(handler);

  app.use(async (request, response, next) => {
    const visit = visitOf(response);
    visit.person = personOf(settings, request);
    // A form is not sent again after the login, but its page is shown.
    const wanted = request.method === 'POST' ? pathWith(field(request.body, 'back')) : visit.here();
    if (!visit.person) return response.redirect(303, pathWith('/login', { next: wanted === '/' ? undefined : wanted }));
    visit.overview = await backend.overview();
    const id = numberField(request.query, 'done');
    if (id && visit.overview.workers !== undefined) [visit.done] = await actionsOf(backend, { id });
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
