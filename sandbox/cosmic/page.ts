/** One page of a query API. */
import { DateTime } from 'luxon';
import { Raw } from '../galaxy/values.js';
import { isRecord } from '../http.js';
import { Refusal, type CosmicCall, type CosmicSettings, type QueryApi } from './types.js';

const TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;

/** The reply's text, and how many rows it holds. */
export function page(api: QueryApi, call: CosmicCall, settings: CosmicSettings): { body: string; rows: number } {
  const { data, pageNo } = call;
  if (!data) throw new Refusal('400', '请求参数没有 data 数据');
  if (!call.pageSize) throw new Refusal('400', '页大小pageSize不能为空');
  if (![pageNo, call.pageSize].every((number) => Number.isInteger(number) && number > 0)) {
    throw new Refusal('400', '分页参数必须是正整数');
  }

  const conditions = (api.inputs ?? []).filter((name) => name in data).map((name) => [name, data[name]] as const);
  const matching = conditions.reduce(
    (rows, [name, value]) => rows.filter((row) => textOf(row[name]) === textOf(value)),
    api.rows,
  );
  const pageSize = Math.min(call.pageSize, settings.pageCap);
  const rows = matching.slice((pageNo - 1) * pageSize, pageNo * pageSize);
  const content = {
    filter: `[${conditions.map(([name, value]) => `${name} = '${textOf(value)}'`).join(' AND ') || null}]`,
    lastPage: pageNo * pageSize >= matching.length,
    pageNo,
    pageSize,
    totalCount: { number: matching.length, string: String(matching.length), missing: undefined }[settings.totalCount],
    rows,
  };
  const reply = settings.strippedEnvelope ? content : { data: content, errorCode: '0', message: null, status: true };
  return { body: encode(reply, settings), rows: rows.length };
}

function textOf(value: unknown): string {
  return value instanceof Raw ? value.json : String(value);
}

function encode(value: unknown, settings: CosmicSettings): string {
  if (value instanceof Raw) return value.json;
  if (Array.isArray(value)) return `[${value.map((item) => encode(item, settings)).join()}]`;
  if (isRecord(value)) {
    const present = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${present.map(([name, item]) => `${JSON.stringify(name)}:${encode(item, settings)}`).join()}}`;
  }
  if (settings.timeFormat === 'plain' || typeof value !== 'string' || !TIME.test(value)) return JSON.stringify(value);
  const time = DateTime.fromSQL(value, { zone: settings.timeZone });
  return JSON.stringify((settings.timeFormat === 'utc' ? time.toUTC() : time).toISO());
}
