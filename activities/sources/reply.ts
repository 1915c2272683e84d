export interface Reply {
  status: number;
  headers: Record<string, unknown>;
  body: Buffer;
  /** The request's body. */
  asked?: unknown;
  /** Kingdee's clock, no later than the start of the request. */
  startedAt?: number;
}
