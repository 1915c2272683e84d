// The loaded connections, and the sections that hold for a whole config. Each is what its schema gives, which describes
// its keys, with what the loader adds. Durations are milliseconds.
import type { z } from 'zod';
import type { ConnectionSettings } from './schema/connection-schema.js';
import type { sections } from './schema/schema.js';

export type Sections = z.output<z.ZodObject<typeof sections>>;
export type Language = Sections['language'];
export type Timing = Sections['timing'];
/** `summaryAt` is in minutes after midnight. */
export type Webhook = NonNullable<Sections['webhook']>;

export type TemporalSettings = Sections['temporal'] & {
  /** The TEMPORAL_* variables and KDFLOW_TEMPORAL_PORT, of the environment and of `.env`; the environment wins. */
  env: Record<string, string>;
};

export type Connection = KingdeeConnection | DatabaseConnection | HttpConnection;
/** One that can hold copies. */
export type DatabaseConnection = PostgresConnection | MysqlConnection | SqlServerConnection;
export type KingdeeConnection = GalaxyConnection | CosmicConnection;

/** `ca` is the PEM text of `caFile`. */
type Loaded<Settings> = Omit<Settings, 'caFile'> & { name: string; ca?: string };
/** The loader has settled these optional keys. */
type Settled<Settings, Keys extends keyof Settings> = Settings & Required<Pick<Settings, Keys>>;

/** Its `url` has no trailing slash. Its `proxy` may hold a user and a password. */
type Kingdee<Settings> = Loaded<Omit<Settings, 'maxReplyMegabytes'>> & { maxReplyBytes: number };

/** `auth` chooses LoginBySign, LoginByAppSecret, ValidateUser, or signed headers on every request. */
export type GalaxyConnection = Kingdee<Settled<ConnectionSettings<'galaxy'>, 'auth' | 'pageSize'>> & {
  /** What a long reading may try. */
  largestPage: number;
};
export type CosmicConnection = Kingdee<ConnectionSettings<'cosmic'>>;

/** What the `url` said is in these keys. */
type Address = 'host' | 'port' | 'user' | 'password' | 'database';

/** A `fingerprint` is written `AB:CD:…`. With one, no authority or name counts. */
export type MysqlConnection = Loaded<Settled<Omit<ConnectionSettings<'mysql'>, 'url'>, Address | 'tls'>>;
export type PostgresConnection = Loaded<Settled<Omit<ConnectionSettings<'postgres'>, 'url'>, Address | 'tls'>>;
export type SqlServerConnection = Loaded<Settled<Omit<ConnectionSettings<'sqlserver'>, 'url'>, Address>>;

/** The receiver of a push. A `secret` is `whsec_`, and the signing key in base64. */
export type HttpConnection = Loaded<ConnectionSettings<'http'>>;
