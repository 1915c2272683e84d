export interface Reply {
  status: number;
  headers: Record<string, unknown>;
  body: Buffer;
  /** The request's body and path. */
  asked?: unknown;
  path?: string;
  /** Kingdee's clock, no later than the start of the request. */
  startedAt?: number;
  /** Milliseconds from then to the reply's end. */
  took?: number;
}
