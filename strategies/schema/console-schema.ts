// The web console's section.
import { z } from 'zod';
import { hostAndPort } from './addresses.js';
import { allowCleartext, readHttpUrl } from './connection-schema.js';
import { choice, filled, list, scalar, text } from './values.js';

export const CONSOLE_ADDRESS = '127.0.0.1:8234';
export const TEMPORAL_UI = 'http://localhost:8233';
const SHORTEST_PASSWORD = 12;

export function readPassword(typed: string): string {
  if (filled(typed).length < SHORTEST_PASSWORD) throw new Error(`Give at least ${SHORTEST_PASSWORD} characters.`);
  return typed;
}

/** Without a trailing slash. */
export function readSiteUrl(typed: string): string {
  const url = readHttpUrl(typed);
  if (url.username || url.password || url.search || url.hash) {
    throw new Error('Give the address alone, with no user, password, ? or #.');
  }
  return url.href.replace(/\/+$/, '');
}

const origin = scalar((typed) => {
  const url = readSiteUrl(typed);
  if (url === new URL(url).origin) return url;
  throw new Error('The console needs a host name or a port of its own, as in https://kdflow.example.com, and no path.');
});

export const subnet = scalar((typed) => {
  const address = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]).safeParse(filled(typed)).data;
  if (!address || address.endsWith('/0')) throw new Error('Give an IP address, or a range such as 10.0.0.0/24.');
  return address;
});

const user = z.strictObject({
  password: scalar(readPassword).describe(`At least ${SHORTEST_PASSWORD} characters.`),
  role: choice(['viewer', 'operator']).prefault('viewer').describe('A viewer looks. An operator also acts.'),
});

const users = z.record(z.string(), user).superRefine((named, context) => {
  const seen = new Set<string>();
  for (const name of Object.keys(named)) {
    const message = !/^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,63}$/u.test(name)
      ? 'Use at most 64 letters, digits, dots, @, - and _.'
      : seen.size === seen.add(loginName(name)).size && 'Another user has this name. Letter case does not count.';
    if (message) context.addIssue({ code: 'custom', path: [name], message });
  }
});

/** A user's name, however it is typed. */
export const loginName = (typed: string): string => typed.normalize('NFKC').toLowerCase();

export const tls = z.strictObject({
  certFile: text.describe('A PEM file with the certificate and its chain, relative to this file.'),
  keyFile: text.describe('A PEM file with its private key.'),
});

export const consoleSection = z.strictObject({
  listen: hostAndPort(CONSOLE_ADDRESS)
    .prefault(CONSOLE_ADDRESS)
    .describe('Any other than loopback needs users and TLS.'),
  url: origin.optional().describe('Where people open the console. Notices link to it.'),
  users: users.prefault({}).describe('The logins, each under a name.'),
  tls: tls.optional().describe('Makes the console serve TLS itself.'),
  allowCleartext,
  proxies: list(subnet).prefault([]).describe("The TLS proxies whose X-Forwarded-For gives a visitor's address."),
  temporalUi: scalar(readSiteUrl).prefault(TEMPORAL_UI).describe('Where jobs link to.'),
});

export type ConsoleSettings = z.output<typeof consoleSection>;

export const secretsOfConsole = ({ users }: ConsoleSettings): string[] =>
  Object.values(users).map(({ password }) => password);
