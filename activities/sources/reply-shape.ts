// Describes a reply that kdflow could not use, for a maintainer. Only what is listed here is repeated.
import { isMapping } from '../../strategies/problems.js';
import type { FaultKind } from '../contract/faults.js';
import type { ReplyShape } from '../hub/failed-replies.js';
import { textAt } from './json.js';
import type { Reply } from './reply.js';
import { knownWordsIn } from './scrub.js';

const CALLS = `ExecuteBillQuery QueryBusinessInfo GetSysReportData LoginBySign LoginByAppSecret ValidateUser
  getAppToken getToken login.do`.split(/\s+/);
const TYPES = ['json', 'html', 'xml', 'plain'];

/** The keys of both Kingdees' envelopes: those whose value is a code, a message, rows, or anything else. */
const CODES = ['MsgCode', 'ErrorCode', 'LoginResultType', 'errcode', 'errorCode', 'error_code'];
const MESSAGES = ['Message', 'message', 'messagecn', 'description', 'description_cn', 'error_desc', 'msg', 'error'];
const ROWS = ['Rows', 'rows'];
const KEYS = new Set([
  ...[...CODES, ...MESSAGES, ...ROWS],
  ...`Result ResponseStatus IsSuccess Errors FieldName DIndex SuccessEntitys SuccessMessages NeedReturnData RowCount
    Id Name PkFieldName Entrys Context KDSVCSessionId MessageCode IsSuccessByAPI ErrorStackTrace
    data code status state success totalCount lastPage pageNo pageSize filter access_token app_token expires_in expire_time`.split(
    /\s+/,
  ),
]);

const LONGEST_PARSED = 1024 * 1024;
const DEEPEST = 8;
const MOST_VARIANTS = 6;
const LONGEST_SHAPE = 2000;

export function shapeOf({ status, headers, body, path = '' }: Reply, fault: FaultKind): ReplyShape {
  const contentType = textAt(headers, 'content-type').toLowerCase();
  return {
    call: CALLS.find((call) => path.includes(call)) ?? 'other',
    status,
    type: TYPES.find((type) => contentType.includes(type)) ?? 'other',
    body: describeBody(body).slice(0, LONGEST_SHAPE),
    fault,
  };
}

function describeBody(body: Buffer): string {
  const start = body.toString('utf8', 0, 4096).trimStart();
  if (!start) return 'nothing';
  if (!/^[[{]/.test(start)) {
    const kind = start.startsWith('<') ? 'markup' : start.startsWith('response_error:') ? 'response_error' : 'text';
    return `${kind}${wordsOf(start)}`;
  }
  if (body.length > LONGEST_PARSED) return `over 1 MB, beginning with ${start[0]}`;
  try {
    return describe(JSON.parse(body.toString()), '', 0, false);
  } catch {
    return `broken JSON, beginning with ${start[0]}`;
  }
}

const wordsOf = (text: string): string => `(${knownWordsIn(text).join(' ')})`;

/** Inside rows, even a key of the envelope's is a field of the tenant's. */
function describe(value: unknown, key: string, depth: number, inRows: boolean): string {
  if (value === null) return 'null';
  if (typeof value === 'object' && depth === DEEPEST) return '…';
  const variants = (parts: string[]): string => {
    const distinct = [...new Set(parts)];
    return distinct.slice(0, MOST_VARIANTS).join(' | ') + (distinct.length > MOST_VARIANTS ? ' | …' : '');
  };
  if (Array.isArray(value)) {
    // A row's width matters, and the number of rows does not.
    const isRow = value.length > 0 && key === '' && depth > 0;
    return `[${isRow ? `${value.length} × ` : ''}${variants(value.map((item) => describe(item, '', depth + 1, inRows)))}]`;
  }
  if (isMapping(value)) {
    const inner = (name: string): string => {
      const known = !inRows && KEYS.has(name) ? name : '?';
      return `${known}: ${describe(value[name], known, depth + 1, inRows || ROWS.includes(known))}`;
    };
    return `{${[...new Set(Object.keys(value).map(inner))].join(', ')}}`;
  }
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (CODES.includes(key) && /^-?\d{1,4}$/.test(text)) return text;
  if (KEYS.has(key) && /^(true|false)$/.test(text)) return JSON.stringify(value);
  if (typeof value !== 'string') return typeof value;
  return MESSAGES.includes(key) ? `text${wordsOf(value)}` : 'text';
}
