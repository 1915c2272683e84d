import type { HttpConnection, KingdeeConnection } from '../../strategies/model.js';
import type { ReplyShape } from '../hub/failed-replies.js';
import type { Fault } from '../runtime/fault.js';

export type Budgeted = KingdeeConnection | HttpConnection;

/** Keeps the calls to one connection within its `sessions` and `callsPerMinute`, and guards its logins. */
export interface Budget {
  /**
   * Runs `work` in one of the connection's session slots, first come first served. `work` awaits `pace()` before
   * each HTTP request that it makes.
   */
  withSession<T>(work: (pace: () => Promise<void>) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /**
   * Runs a login, one at a time; call it inside `withSession`. A `Refusal` from it is remembered, and is
   * thrown in place of every later login.
   */
  login<T>(attempt: () => Promise<T>): Promise<T>;
  /** Holds back every call for as long as Kingdee asked. */
  holdOff(milliseconds: number): Promise<void>;
  /** Tells every process at once, since the job hears of it only after several more calls have timed out. */
  noteTimeOut?(fault: Fault): Promise<void>;
  /** Keeps the shape of a reply that could not be used. No call waits for that, or fails by it. */
  noteFailedReply?(shape: ReplyShape): void;
}
