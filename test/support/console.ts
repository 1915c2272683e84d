// A console for one test, and visitors who speak HTTP to it.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { announceWorker } from '../../activities/hub/upkeep.js';
import { openHub } from '../../activities/hub/open.js';
import { startConsole } from '../../client/console/server.js';
import { loadConfig } from '../../strategies/load/index.js';
import { createLogger } from '../../worker/logger.js';

export const USERS = {
  运维: { password: 'an operator’s password', role: 'operator' },
  audit: { password: 'a viewer’s password' },
};

/** Without Temporal the jobs run with no worker's process, so the hub is told of one. */
export async function withWorker(world) {
  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  onTestFinished(() => hub.close());
  await announceWorker(hub, 'worker', world.queue, 600_000);
  return { hub, config };
}

const ENTITIES = { '&lt;': '<', '&quot;': '"', '&amp;': '&' };
const wordsOf = (html: string) =>
  html
    .replace(/<\/?(wbr|span|b|a|time|del|ins|code|strong)\b[^>]*>/g, '')
    .replace(/<[^>]*>/g, ' ')
    .replace(/&\w+;/g, (entity) => ENTITIES[entity])
    .replace(/\s+/g, ' ');

/** `settings` go over the config's `console`, and `hub` over its MySQL connection. `agent` is for TLS. */
export async function openConsole(
  world,
  {
    settings = {},
    hub = {},
    agent = undefined,
    temporal = world.directClient && (async () => world.directClient),
  } = {},
) {
  const loaded = loadConfig(world.file, world.env);
  const config = {
    ...loaded,
    hub: { ...loaded.hub, ...hub },
    console: { ...loaded.console, listen: '127.0.0.1:0', ...settings },
  };
  const log = [];
  const logger = createLogger('info', config.secrets, (line) => log.push(JSON.parse(line)));
  const running = await startConsole(config, { logger, temporal });
  let stopped;
  const stop = () => (stopped ??= running.stop());
  onTestFinished(stop);

  /** Keeps cookies and sends its origin with a form, as a browser does. */
  function visitor(usual = {}) {
    const cookies = new Map();
    async function send(method: string, path: string, headers, body?: string) {
      const all = Object.entries({ cookie: [...cookies.values()].join('; '), ...usual, ...headers });
      const sent = (agent ? https : http).request(running.url, {
        agent,
        method,
        path,
        headers: Object.fromEntries(all.filter(([, value]) => value)),
      });
      const [reply] = await once(sent.end(body), 'response');
      for (const cookie of reply.headers['set-cookie'] ?? []) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
      const html = await text(reply);
      return {
        status: reply.statusCode,
        headers: reply.headers,
        to: reply.headers.location,
        html,
        text: wordsOf(html),
        /** Without what is folded away for engineers. */
        visible: wordsOf(html.replace(/<details>.*?<\/details>/gs, '')),
      };
    }
    const glance = (path: string, headers = {}) => send('GET', path, headers);
    /** Asks again while a bill's page waits for Kingdee, as an open page does. */
    async function get(path: string, headers = {}) {
      const page = await glance(path, headers);
      return /id="asking"|data-soon/.test(page.html) ? get(path, headers) : page;
    }
    const post = (path: string, form = {}, headers = {}) =>
      send(
        'POST',
        path,
        { origin: usual.origin ?? running.url, 'content-type': 'application/x-www-form-urlencoded', ...headers },
        new URLSearchParams(form).toString(),
      );
    const logIn = (name: string, path = '/login') => post(path, { name, password: USERS[name].password });
    /** Sends a form, and gives the page that it leads to. */
    const act = async (path: string, form) => get((await post(path, form)).to);
    return { get, glance, post, act, logIn, cookies };
  }
  return { url: running.url, stop, log, visitor, ...visitor() };
}
