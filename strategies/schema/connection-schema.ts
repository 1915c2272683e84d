import { IANAZone } from 'luxon';
import { z } from 'zod';
import { readDayRanges } from '../hours.js';
import {
  choice,
  duration,
  filled,
  flag,
  integer,
  list,
  matching,
  scalar,
  secret,
  text,
  verbatim,
  type Value,
} from './values.js';

// No message here repeats the value, since a URL may hold a password or a token.

export function readHttpUrl(typed: string): URL {
  if (!/^https?:\/\//i.test(filled(typed)) || !URL.canParse(typed)) {
    throw new Error('Give a whole address that starts with https:// or http://.');
  }
  return new URL(typed);
}

const kingdeeUrl = scalar((typed) => {
  const url = readHttpUrl(typed);
  if (url.username || url.password) throw new Error('Take the user and password out of the address.');
  if (url.search || url.hash || /\/k3cloud\/+[^/]|\/kapi\b|\.(html|aspx)$/i.test(url.pathname)) {
    throw new Error('This is the address of a page. Give the base address, such as https://erp.example.com/k3cloud.');
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
});

const timeZone = scalar((typed) => {
  const name = filled(typed);
  // Intl also takes abbreviations and offsets, which Temporal does not, and reads CST as Chicago.
  if (!/^UTC$|\//i.test(name) || !IANAZone.isValidZone(name)) throw new Error('Give a zone such as Asia/Shanghai.');
  const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  return known.toLowerCase() === name.toLowerCase() ? known : name;
});

const readHost = matching(/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i, 'Give only a host name here, and set port.');
const host = scalar(readHost);
const port = integer(1, 65535);

const DATABASE_URL =
  /^(\w+):\/\/(?:([^:]*)(?::(.*))?@)?(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+))?(?:\/([^/?@]*))?(?:\?([^@]*))?$/is;

/** The password runs to the last @, so it may hold # @ : / ? unescaped, which a standard URL parser refuses. */
function databaseUrl<Options>(schemes: string[], optionsSchema: z.ZodType<Options>, advice: string) {
  return scalar((typed) => {
    const [, given = '', user, password, ipv6, name, digits, database, query] = DATABASE_URL.exec(filled(typed)) ?? [];
    const port = digits === undefined ? undefined : Number(digits);
    const options = optionsSchema.safeParse(Object.fromEntries(new URLSearchParams(query))).data;
    if (!schemes.includes(given.toLowerCase()) || port === 0 || (port ?? 0) > 65535 || !options) {
      throw new Error(`Write ${schemes[0]}://user:password@host:port/database, ${advice}`);
    }
    const login = { user: decode(user), password: decode(password), database: decode(database) };
    return { host: ipv6 ?? name, port, ...login, options };
  });
}

/** A % that starts no valid escape is just a character of the password. */
function decode(part: string | undefined): string | undefined {
  try {
    return part ? decodeURIComponent(part) : undefined;
  } catch {
    return part;
  }
}

const caFile = text.optional().describe('A PEM file with a private certificate authority, relative to this file.');

export const allowCleartext: z.ZodOptional<Value<boolean>> = flag
  .optional()
  .describe('Lets passwords and tokens cross a network without TLS.');

const dayRanges = list(scalar(readDayRanges, { type: 'string' })).transform((ranges) => ranges.flat());

const kingdee = {
  url: kingdeeUrl.describe("Kingdee's base address. Galaxy's ends in /k3cloud."),
  username: text.describe('The Kingdee user whose permissions apply.'),
  timeZone: timeZone.prefault('Asia/Shanghai').describe("The zone of Kingdee's clock, and of cron lines."),
  sessions: integer(1, 64).prefault(4).describe('The most calls at once, over all strategies.'),
  callsPerMinute: integer(1, 10_000_000).prefault(400).describe('The most calls a minute, over all strategies.'),
  callsPerDay: integer(1, 1_000_000_000)
    .optional()
    .describe('The most calls a day, over all strategies. Syncs come first.'),
  quietHours: dayRanges.optional().describe('When Kingdee gets no calls at all, such as [22:00-23:00].'),
  heavyHours: dayRanges
    .optional()
    .describe('When jobs that read everything may run, such as [20:00-06:00]. By default, at any time.'),
  timeout: duration().prefault('120s').describe('How long one call may take.'),
  maxReplyMegabytes: integer(1, 500).prefault(64).describe('A larger reply is refused.'),
  proxy: scalar((typed) => readHttpUrl(typed).href)
    .optional()
    .describe('An HTTP proxy, as in http://proxy.example.com:3128.'),
  caFile,
  allowCleartext,
};

/** The most rows that Kingdee documents for one call. */
export const LARGEST_PAGE = 10_000;

const galaxy = z.strictObject({
  type: choice(['galaxy']).describe('Kingdee Cloud Galaxy (K3 Cloud).'),
  ...kingdee,
  acctId: text.describe("The data centre's id."),
  auth: choice(['sign', 'app-secret', 'password', 'headers']).optional().describe('How to log in; sign by default.'),
  appId: text.optional().describe("The third-party app's id."),
  appSecret: secret.optional().describe("The third-party app's secret."),
  password: secret.optional().describe("The user's password, for auth: password."),
  signHash: choice(['sha256', 'sha1']).prefault('sha256').describe('sha1 for servers older than 8.0.0.202205.'),
  lcid: integer(1, 99_999).prefault(2052).describe('The language of names: 2052 Chinese, 1033 English.'),
  orgNum: text.prefault('0').describe('The organisation to log in to, for auth: headers.'),
  pageSize: integer(1, LARGEST_PAGE)
    .optional()
    .describe('The rows asked for in one call. By default 2,000, and more where the server allows.'),
});

const cosmic = z.strictObject({
  type: choice(['cosmic']).describe('Kingdee Cosmic or Galaxy Flagship.'),
  ...kingdee,
  accountId: text.describe("The data centre's id."),
  auth: choice(['token', 'two-step']).prefault('token').describe('two-step for platforms older than V6.'),
  appId: text.describe("The third-party app's code (client_id)."),
  appSecret: secret.describe("The third-party app's secret (client_secret)."),
  gatewayIdentity: secret.optional().describe('The x-acgw-identity header, which hosted tenants need.'),
  tenantId: text.optional().describe("The tenant's id, for auth: two-step."),
  userType: choice(['UserName', 'Mobile', 'Email']).prefault('UserName').describe('What username is, for two-step.'),
  language: text.prefault('zh_CN').describe('The language of names: zh_CN, zh_TW or en_US.'),
});

const database = {
  host: host.optional().describe("The server's name or address."),
  port: port.optional().describe("The server's port."),
  user: text.optional().describe('The database account.'),
  password: verbatim.optional().describe("The account's password."),
  database: text.optional().describe("The database's name."),
  caFile,
};

/** Also as OpenSSL prints it, after `sha256 Fingerprint=`. */
const fingerprint = scalar((typed) => {
  const digits = filled(typed).replace(/^sha-?256( fingerprint)? ?[=:]|[\s:]/gi, '');
  if (!/^[\da-f]{64}$/i.test(digits)) {
    throw new Error(
      "Give the SHA-256 fingerprint of the server's certificate, as kdflow check prints it: 64 hex digits.",
    );
  }
  return digits.toUpperCase().match(/../g)!.join(':');
});

const verifiedTls = {
  tls: flag.optional().describe('Whether to use TLS, verified. By default, to any host but this machine.'),
  fingerprint: list(fingerprint)
    .refine((given) => given.length > 0, 'Give a fingerprint, or remove the key.')
    .optional()
    .describe("The SHA-256 of the server's certificate, which kdflow check prints. No other is then accepted."),
};

const mysql = z.strictObject({
  type: choice(['mysql']).describe("The hub, which holds the mirrors and kdflow's own tables, or a place for copies."),
  url: databaseUrl(
    ['mysql', 'mariadb'],
    z.strictObject(verifiedTls),
    'with no ?options but tls=true, tls=false and fingerprint= with 64 hex digits.',
  )
    .optional()
    .describe('mysql://user:password@host:3306/database'),
  ...database,
  ...verifiedTls,
});

/** Hosted servers give their addresses with sslmode. Whichever mode asks for TLS, the certificate is verified. */
const postgresOptions = z
  .strictObject({ ...verifiedTls, sslmode: choice(['disable', 'require', 'verify-ca', 'verify-full']).optional() })
  .transform(({ sslmode, ...own }) => ({ ...own, tls: own.tls ?? (sslmode && sslmode !== 'disable') }));

const postgres = z.strictObject({
  type: choice(['postgres']).describe('A PostgreSQL database that holds copies.'),
  url: databaseUrl(
    ['postgres', 'postgresql'],
    postgresOptions,
    'with no ?options but tls=, fingerprint= and sslmode=disable, require, verify-ca or verify-full.',
  )
    .optional()
    .describe('postgres://user:password@host:5432/database'),
  ...database,
  schema: text.optional().describe("The schema for the copies. By default, the first in the account's search_path."),
  ...verifiedTls,
});

const sqlserver = z.strictObject({
  type: choice(['sqlserver']).describe('The target of a write-back, or a place for copies.'),
  url: databaseUrl(
    ['mssql', 'sqlserver'],
    z.strictObject({}),
    'with no ?options (they are keys beside url) and no \\instance (give its port).',
  )
    .optional()
    .describe('mssql://user:password@host:1433/database'),
  ...database,
  encrypt: flag.prefault(true).describe('Whether the server must offer TLS.'),
  trustServerCertificate: flag.prefault(false).describe('Accepts any certificate. Prefer caFile.'),
  legacyTls: flag.prefault(false).describe('Allows TLS 1.0, for unpatched servers.'),
  timeout: duration().prefault('30s').describe('How long one statement may take.'),
});

const OWN_HEADERS = /^(webhook-.*|content-(type|length)|transfer-encoding|host)$/i;
const headerName = scalar((typed) => {
  if (OWN_HEADERS.test(typed.trim())) throw new Error('kdflow sets this header itself. Remove it.');
  return matching(/^[\w!#$%&'*+.^`|~-]+$/, 'A header name holds letters, digits and -, as in Authorization.')(typed);
});

const signingSecret = scalar(
  matching(
    /^(whsec_)?(?=.{32})([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/,
    'Give whsec_ and at least 24 random bytes in base64, as from: openssl rand -base64 32',
  ),
);

const http = z.strictObject({
  type: choice(['http']).describe('The receiver of a push.'),
  url: scalar((typed) => readHttpUrl(typed).href).describe('The address to post to.'),
  secret: signingSecret.describe('The Standard Webhooks signing secret, which the receiver has too.'),
  previousSecret: signingSecret
    .optional()
    .describe('The old secret, which signs too until the receiver has the new one.'),
  success: z
    .union([text, z.record(text, text)], 'Give the text of a reply, or values in its JSON, as in { code: 0 }.')
    .optional()
    .describe('What a reply looks like when the message was taken: its text, or values in its JSON.'),
  headers: z
    .record(headerName, scalar(matching(/^[ -~]+$/, 'A header holds one line of ASCII text.')))
    .prefault({})
    .describe('Sent with every message, such as a token.'),
  sessions: integer(1, 64).prefault(4).describe('The most messages at once.'),
  callsPerMinute: integer(1, 10_000_000).prefault(600).describe('The most messages a minute.'),
  timeout: duration().prefault('30s').describe('How long one message may take.'),
  caFile,
  allowCleartext,
});

export const connectionSchemas = { galaxy, cosmic, mysql, postgres, sqlserver, http };

export type ConnectionSettings<Type extends keyof typeof connectionSchemas> = z.output<
  (typeof connectionSchemas)[Type]
>;
