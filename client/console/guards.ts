// Keeps other sites from reading or acting through a visitor's browser. All of it holds on loopback too.
import { isIP } from 'node:net';
import type { Request, RequestHandler } from 'express';
import helmet from 'helmet';
import { isLoopback } from '../../strategies/cleartext.js';
import type { ConsoleSettings } from '../../strategies/schema/console-schema.js';
import { hasLogins } from './access.js';
import { Refused } from './refused.js';

const SELF = ["'self'"];
const NONE = ["'none'"];

export const securityHeaders = (): RequestHandler =>
  helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        ...{ defaultSrc: NONE, baseUri: NONE, frameAncestors: NONE },
        ...{ scriptSrc: SELF, styleSrc: SELF, imgSrc: SELF, connectSrc: SELF, formAction: SELF },
      },
    },
    xFrameOptions: { action: 'deny' },
    // Under no-referrer a browser would send the console's own forms with no origin.
    referrerPolicy: { policy: 'same-origin' },
    // It binds every port of the host, so it is for whoever runs the host to set.
    strictTransportSecurity: false,
  });

/**
 * A site can point a name of its own at this machine, and the browser then takes the console for a part of that site.
 * It cannot do so with an IP address, or with the name in `url`.
 */
export function knownHostsOnly(settings: ConsoleSettings): RequestHandler {
  const named = settings.url && new URL(settings.url).hostname;
  return (request, _response, next) => {
    const host = URL.parse(`http://${request.headers.host ?? ''}`)?.hostname ?? '';
    const isKnown =
      isLoopback(host) || (hasLogins(settings) && (host === named || isIP(host.replace(/^\[|\]$/g, '')) > 0));
    if (!isKnown) throw new Refused('unknownHost');
    next();
  };
}

/** Another site may link to a page, and do nothing else. Another port of the same host is another site. */
export function ownPagesOnly({ url }: ConsoleSettings): RequestHandler {
  return (request, _response, next) => {
    const { origin, host, 'sec-fetch-site': site = 'none' } = request.headers;
    const reads = request.method === 'GET' || request.method === 'HEAD';
    // Under an https address, the same name over plain HTTP is someone else.
    const asked = `${request.protocol}://${host}`;
    const direct = url && URL.parse(asked)?.host === new URL(url).host ? url : asked;
    const hasOwnOrigin = origin === undefined ? reads : origin === direct || origin === url;
    const isOwnSite = site === 'same-origin' || site === 'none';
    if (!hasOwnOrigin || !(isOwnSite || (reads && followsLink(request)))) throw new Refused('otherSite');
    next();
  };
}

const followsLink = ({ headers }: Request): boolean =>
  headers['sec-fetch-mode'] === 'navigate' && headers['sec-fetch-dest'] === 'document';
