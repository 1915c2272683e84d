/** One page of a query API. */
import { DateTime } from 'luxon';
import { Random } from '../galaxy/random.js';
import { Raw } from '../galaxy/values.js';
import { isRecord } from '../http.js';
import { Refusal, type CosmicCall, type CosmicRow, type CosmicSettings, type QueryApi } from './types.js';

const TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;
const scrambler = new Random(1);

/** The reply's text, and how many rows it holds. */
export function page(api: QueryApi, call: CosmicCall, settings: CosmicSettings): { body: string; rows: number } {
  const { data, pageNo } = call;
  if (!data) throw new Refusal('400', '请求参数没有 data 数据');
  if (!call.pageSize) throw new Refusal('400', '页大小pageSize不能为空');
  if (![pageNo, call.pageSize].every((number) => Number.isInteger(number) && number > 0)) {
    throw new Refusal('400', '分页参数必须是正整数');
  }

  const conditions = conditionsOf(api, data, settings);
  const matching = sorted(
    api,
    api.rows.filter((row) => conditions.every(({ holds }) => holds(row))),
  );
  const pageSize = Math.min(call.pageSize, settings.pageCap);
  const served = settings.pastTheEnd === 'empty' ? pageNo : Math.min(pageNo, Math.ceil(matching.length / pageSize));
  const rows = matching.slice((served - 1) * pageSize, served * pageSize);
  const content = {
    filter: `[${conditions.map(({ text }) => text).join(' AND ') || null}]`,
    lastPage: settings.lastPage === 'given' ? pageNo * pageSize >= matching.length : undefined,
    pageNo,
    pageSize,
    totalCount: { number: matching.length, string: String(matching.length), missing: undefined }[settings.totalCount],
    rows: rows.map((row) => shown(api, row, settings)),
  };
  const reply = settings.strippedEnvelope ? content : { data: content, errorCode: '0', message: null, status: true };
  return { body: encode(reply, settings), rows: rows.length };
}

interface Condition {
  text: string;
  holds: (row: CosmicRow) => boolean;
}

function conditionsOf(api: QueryApi, data: Record<string, unknown>, settings: CosmicSettings): Condition[] {
  const { inputs = [], ranges = {} } = api;
  const unknown = Object.keys(data).find((name) => ![...inputs, ...Object.values(ranges).flat()].includes(name));
  if (unknown && settings.unknownInputs === 'refused') throw new Refusal('400', `请求参数${unknown}不存在`);

  const equal = inputs
    .filter((name) => name in data)
    .map((name): Condition => {
      const values = [data[name]].flat().map(textOf);
      const text = Array.isArray(data[name]) ? `${name} in ('${values.join("','")}')` : `${name} = '${values[0]}'`;
      return { text, holds: (row) => values.includes(textOf(row[name])) };
    });
  const bounds = Object.entries(ranges).flatMap(([field, names]) => {
    const given = names.filter((name) => name in data);
    if (given.length === 1 && settings.needsBothEnds) throw new Refusal('400', `${names.join('和')}必须同时传入`);
    return given.map((name): Condition => {
      const [time, edge] = [textOf(data[name]), name === names[0] ? 'start' : 'end'];
      if (!TIME.test(time)) throw new Refusal('400', `请求参数${name}的日期格式不正确`);
      const includes = settings.rangeIncludes === 'both' || settings.rangeIncludes === edge;
      const holds = ({ [field]: own }: CosmicRow): boolean =>
        typeof own === 'string' && (own === time ? includes : edge === 'start' ? own > time : own < time);
      return { text: `${field} ${edge === 'start' ? '>' : '<'}${includes ? '=' : ''} '${time}'`, holds };
    });
  });
  return [...equal, ...bounds];
}

function sorted({ sort }: QueryApi, rows: CosmicRow[]): CosmicRow[] {
  if (!sort) return rows;
  const after = sort.descending ? -1 : 1;
  return (sort.looseTies ? scrambler.shuffled(rows) : rows).sort((a, b) => {
    const [left, right] = [textOf(a[sort.by]), textOf(b[sort.by])];
    return left === right ? 0 : left > right ? after : -after;
  });
}

function shown(api: QueryApi, row: CosmicRow, settings: CosmicSettings): Record<string, unknown> {
  const cells = Object.entries(row).map(([name, value]): [string, unknown] => {
    if (api.hidden?.includes(name) || (value === null && settings.omitNulls)) return [name, undefined];
    if (api.masked?.includes(name)) return [name, '***'];
    if (!Array.isArray(value)) return [name, value];
    if (value.length === 0) return [name, { null: null, list: [], missing: undefined }[settings.emptyEntry]];
    const lines = api.unsorted?.includes(name) ? scrambler.shuffled(value) : value;
    return [name, lines.map((line) => shown(api, line, settings))];
  });
  return Object.fromEntries(cells);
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
