/** Both token flows, and the lock that wrong secrets bring on. */
import { randomUUID } from 'node:crypto';
import { DateTime } from 'luxon';
import { MinuteWindow, type Stats } from '../http.js';
import { Refusal, type CosmicCall, type CosmicCredentials, type CosmicSettings } from './types.js';

const TIMESTAMP_WINDOW_MS = 5 * 60_000;
const WRONG_SECRETS_BEFORE_LOCK = 5;
const LOCK_MS = 180_000;
const TOKEN_CALLS_PER_MINUTE = 30;
const REQUIRED = ['client_id', 'client_secret', 'username', 'accountId', 'nonce', 'timestamp'];

type Given = Record<string, unknown>;

export class Tokens {
  /** Each token's expiry. */
  private readonly accessTokens = new Map<unknown, number>();
  private readonly appTokens = new Map<unknown, number>();
  private readonly nonces = new Set<unknown>();
  private readonly minute = new MinuteWindow();
  private wrongSecrets = 0;
  private lockedUntil = 0;

  constructor(
    private readonly settings: CosmicSettings,
    private readonly credentials: CosmicCredentials,
    private readonly stats: Stats<CosmicCall>,
  ) {}

  now(): number {
    return Date.now() + this.settings.clockOffsetMs;
  }

  isLive(token: unknown): boolean {
    return (this.accessTokens.get(token) ?? 0) > this.now();
  }

  expireAll(): void {
    this.accessTokens.clear();
    this.appTokens.clear();
  }

  unlock(): void {
    this.wrongSecrets = this.lockedUntil = 0;
  }

  getToken(given: Given): object {
    this.stats.loginsAttempted++;
    try {
      if (this.minute.admit(this.now(), TOKEN_CALLS_PER_MINUTE) > 0)
        throw new Refusal('429', '请求过于频繁，请稍后再试。');
      const missing = REQUIRED.find((name) => typeof given[name] !== 'string' || given[name] === '');
      if (missing) throw new Refusal('603', `请求参数错误：${missing}为空`);
      if (!this.isRecent(String(given.timestamp))) throw new Refusal('603', 'timestamp不在有效时间范围内');
      if (this.nonces.has(given.nonce)) throw new Refusal('603', '该nonce已经调用过了');
      this.nonces.add(given.nonce);
      this.checkApp(given.client_id, given.client_secret, given.accountId);
      if (given.username !== this.credentials.username)
        throw new Refusal('603', '代理用户为空或userName不在代理用户中');
    } catch (error) {
      this.stats.loginsRefused++;
      throw error;
    }
    const data = {
      access_token: this.issue('OPENAPIAUTH_'),
      token_type: 'Bearer',
      refresh_token: randomUUID(),
      scope: 'API',
      expires_in: String(this.settings.tokenLifetimeMs),
      language: given.language ?? 'zh_CN',
    };
    return { data, errorCode: '0', message: '', status: true };
  }

  getAppToken(given: Given): object {
    this.stats.loginsAttempted++;
    return this.legacyStep(() => {
      const { legacySecretKey, tokenLifetimeMs } = this.settings;
      const secret = legacySecretKey === 'either' ? (given.appSecret ?? given.appSecuret) : given[legacySecretKey];
      this.checkApp(given.appId, secret, given.accountId);
      const token = randomUUID();
      this.appTokens.set(token, this.now() + tokenLifetimeMs);
      return { app_token: token };
    });
  }

  login(given: Given): object {
    return this.legacyStep(() => {
      const { accountId, username } = this.credentials;
      const live = (this.appTokens.get(given.apptoken) ?? 0) > this.now();
      if (!live || given.accountId !== accountId) throw new Refusal('401', 'apptoken无效或已过期');
      if (given.usertype !== 'UserName' || given.user !== username) throw new Refusal('603', '用户无效或不可用');
      return { access_token: this.issue(`${accountId}_`) };
    });
  }

  private legacyStep(step: () => object): object {
    try {
      const outcome = { success: true, error_desc: '', error_code: '0' };
      const data = { ...step(), ...outcome, expire_time: this.now() + this.settings.tokenLifetimeMs };
      return { data, state: 'success', status: true };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.stats.loginsRefused++;
      const data = { success: false, error_desc: error.message, error_code: error.code };
      return { data, errorCode: 'login.loginBizException', state: 'error', status: false };
    }
  }

  private issue(prefix: string): string {
    if (this.settings.singleToken) this.accessTokens.clear();
    const token = prefix + randomUUID().replaceAll('-', '');
    this.accessTokens.set(token, this.now() + this.settings.tokenLifetimeMs);
    return token;
  }

  private checkApp(id: unknown, secret: unknown, accountId: unknown): void {
    if (id !== this.credentials.clientId || accountId !== this.credentials.accountId) {
      throw new Refusal('401', '第三方应用在系统中不存在或未启用');
    }
    if (this.now() < this.lockedUntil) throw new Refusal('401', '已连续5次密钥验证失败，请在180秒后再试');
    const wrong = secret === this.credentials.clientSecret ? 0 : this.wrongSecrets + 1;
    this.wrongSecrets = wrong % WRONG_SECRETS_BEFORE_LOCK;
    if (wrong === WRONG_SECRETS_BEFORE_LOCK) this.lockedUntil = this.now() + LOCK_MS;
    if (wrong > 0) throw new Refusal('401', `第 ${wrong} 次密钥验证失败`);
  }

  /** A timestamp is the server's wall clock. Versions before 7.0.13 take no other form, so neither does this. */
  private isRecent(timestamp: string): boolean {
    const time = DateTime.fromFormat(timestamp, 'yyyy-MM-dd HH:mm:ss', { zone: this.settings.timeZone });
    return Math.abs(time.toMillis() - this.now()) <= TIMESTAMP_WINDOW_MS;
  }
}
