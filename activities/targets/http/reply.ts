// Whether a reply of 2xx says in its body that the message was not taken, as many APIs' replies do.
import type { HttpConnection } from '../../../strategies/model.js';
import { isMapping, valueAt } from '../../../strategies/problems.js';
import { because } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';

const FAILED = /^(false|fail|failed|failure|error)$/i;
const SUCCESS_KEYS = ['success', 'issuccess', 'is_success', 'ok'];

/** Undefined if it was taken. Otherwise the reason, for a dead letter. */
export function whyFailed(body: string, success: HttpConnection['success']): Text | undefined {
  const text = body.trim();
  const reply = parsed(text);
  if (success === undefined) return plainlyFailed(reply) ? because('saidFailed') : undefined;
  const isMet =
    typeof success === 'string'
      ? text === success
      : Object.entries(success).every(([path, wanted]) => spelled(valueAt(reply, ...path.split('.'))) === wanted);
  return isMet ? undefined : because('notSuccess');
}

function parsed(text: string): unknown {
  // Most replies are empty or a bare word, and a parse that fails is slow.
  if (!/^[[{"\d-]|^(true|false|null)$/.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const spelled = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

/** A `code` of 0, 1 or 200 means success to one API or another, so only one that is never a success counts. */
function plainlyFailed(reply: unknown): boolean {
  if (!isMapping(reply)) return FAILED.test(spelled(reply));
  const said = new Map(Object.entries(reply).map(([key, value]) => [key.toLowerCase(), spelled(value).toLowerCase()]));
  const has = (keys: string[], pattern: RegExp): boolean => keys.some((key) => pattern.test(said.get(key) ?? ''));
  if (has(SUCCESS_KEYS, /^true$/)) return false;
  return (
    has([...SUCCESS_KEYS, 'status', 'result', 'flag', 'code'], FAILED) ||
    has(SUCCESS_KEYS, /^0$/) ||
    has(['code', 'status'], /^(-\d+|[45]\d\d)$/) ||
    has(['errcode'], /^-?(?!200$)[1-9]\d*$/) ||
    has(['error', 'errors'], /^(?!(null|false|0|none|ok|success|\[\]|\{\})$)./s)
  );
}
