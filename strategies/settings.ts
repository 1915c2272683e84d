// The loaded connections, and the sections that hold for a whole config. Durations are milliseconds.
import type { Hours } from './hours.js';

export type Language = 'en' | 'zh';

export interface TemporalSettings {
  /** Where these two are absent, the standard TEMPORAL_* variables decide. */
  address?: string;
  namespace?: string;
  taskQueue: string;
  allowCleartext?: boolean;
  /** The TEMPORAL_* variables of the environment and of `.env`; the environment wins. */
  env: Record<string, string>;
}

export interface Retention {
  runs: number;
  closedLetters: number;
  removedRows: number;
  journal: number;
}

export interface Timing {
  /** The owner's first wait after a transient fault; it doubles up to `longestRetry`. */
  firstRetry: number;
  longestRetry: number;
  /** How long a worker may be silent before its work goes to another. */
  workerTimeout: number;
}

export interface Webhook {
  url: string;
  format: 'json' | 'dingtalk' | 'wecom' | 'feishu';
  /** The signing secret of a DingTalk or Feishu robot. */
  secret?: string;
  /** When the daily summary is sent, in minutes after midnight. */
  summaryAt?: number;
}

export type Connection = KingdeeConnection | MysqlConnection | SqlServerConnection | HttpConnection;
export type KingdeeConnection = GalaxyConnection | CosmicConnection;

interface KingdeeSettings extends Hours {
  name: string;
  /** Without a trailing slash. */
  url: string;
  username: string;
  sessions: number;
  callsPerMinute: number;
  callsPerDay?: number;
  timeout: number;
  maxReplyBytes: number;
  /** The address of an HTTP proxy, which may hold its user and password. */
  proxy?: string;
  /** PEM text of a private certificate authority. */
  ca?: string;
}

export interface GalaxyConnection extends KingdeeSettings {
  type: 'galaxy';
  /** LoginBySign, LoginByAppSecret, ValidateUser, or signed headers on every request. */
  auth: 'sign' | 'app-secret' | 'password' | 'headers';
  acctId: string;
  appId?: string;
  appSecret?: string;
  password?: string;
  signHash: 'sha256' | 'sha1';
  lcid: number;
  orgNum: string;
  pageSize: number;
}

export interface CosmicConnection extends KingdeeSettings {
  type: 'cosmic';
  auth: 'token' | 'two-step';
  accountId: string;
  appId: string;
  appSecret: string;
  /** The value of the x-acgw-identity header. */
  gatewayIdentity?: string;
  tenantId?: string;
  userType: 'UserName' | 'Mobile' | 'Email';
  language: string;
}

interface DatabaseSettings {
  name: string;
  host: string;
  port: number;
  user: string;
  password: string;
  database: string;
  /** PEM text of a private certificate authority. */
  ca?: string;
}

export interface MysqlConnection extends DatabaseSettings {
  type: 'mysql';
  tls: boolean;
  /** The SHA-256 of each certificate that is accepted, as `AB:CD:…`. With these, no authority or name counts. */
  fingerprint?: string[];
}

export interface SqlServerConnection extends DatabaseSettings {
  type: 'sqlserver';
  encrypt: boolean;
  trustServerCertificate: boolean;
  /** Allows TLS 1.0, for unpatched servers. */
  legacyTls: boolean;
  timeout: number;
}

/** The receiver of a push. */
export interface HttpConnection {
  type: 'http';
  name: string;
  url: string;
  /** `whsec_`, and the signing key in base64. */
  secret: string;
  /** Signs too, until the receiver has the new one. */
  previousSecret?: string;
  /** The whole text of a reply that means success, or the values that its JSON has, by path. */
  success?: string | Record<string, string>;
  headers: Record<string, string>;
  sessions: number;
  callsPerMinute: number;
  timeout: number;
  /** PEM text of a private certificate authority. */
  ca?: string;
}
