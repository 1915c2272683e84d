// What MySQL's errors mean. The server's own words can quote a cell, so they are shown only where they cannot.
import type { MysqlConnection } from '../../../strategies/model.js';
import { because, type ReasonKey } from '../../contract/catalogue/reasons.js';
import { ofJobs } from '../../contract/catalogue/refusals.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { FaultFields, FaultKind, System } from '../../contract/faults.js';
import { Fault } from '../../runtime/fault.js';

/** An error from the server, with its number, for callers that can do better than fail. */
export class MysqlFault extends Fault {
  readonly #serverMessage: string;

  constructor(
    kind: FaultKind,
    message: string,
    readonly errno: number,
    serverMessage: string,
    fields: FaultFields,
  ) {
    super(kind, message, fields);
    this.#serverMessage = serverMessage;
  }

  /** It may quote a cell. A getter, so that logging the error does not print it. */
  get serverMessage(): string {
    return this.#serverMessage;
  }
}

/** MySQL refused to write or to remove some row. Only the statement is undone, and its transaction can go on. */
export class RowRefused extends MysqlFault {
  constructor(
    message: string,
    errno: number,
    serverMessage: string,
    /** Said of the row, with no values: "a foreign key refuses its removal". */
    readonly letterReason: Text,
    fields: FaultFields,
  ) {
    super('BadData', message, errno, serverMessage, fields);
  }
}

export const NO_SUCH_TABLE = 1146;
export const LOCK_WAIT_TIMEOUT = 1205;
export const ROW_TOO_LARGE = 1118;
const NO_SUCH_DATABASE = 1049;
const SYNTAX_ERROR = 1064;
const DENIED = [1044, 1045, 1129, 1130, 1142, 1143, 1227, 1698, 1820, 1862, 3118, 3159, 4151];
const WRONG_SHAPE = [1054, NO_SUCH_TABLE, 1364];
const STILL_REFERRED_TO = [1217, 1451];

type Meanings<Meaning extends string = string> = Partial<Record<Meaning, number[]>>;

const REFUSALS: Meanings<ReasonKey> = {
  rowTooLarge: [ROW_TOO_LARGE, 1301],
  changeReferredTo: STILL_REFERRED_TO,
  refersToNothing: [1216, 1452],
  repeatsKey: [1022, 1062, 1586],
  mustNotBeNull: [1048],
  doesNotFit: [1264, 1265, 1292, 1366, 1406],
  failsCheck: [3819, 4025],
  trigger: [1643, 1644],
};

/** What passes by itself. The numbers from 2000 to 2999, and from 9000, are those of proxies. */
const OUTAGES: Meanings = {
  'it has too many connections': [1040, 1135, 1203, 1226, 1461, 1637],
  'it is read-only, as in a failover': [1290, 1792, 1836, 1874, 3032],
  'it is starting or stopping': [1047, 1053],
  'it is out of disk space or memory': [3, 1021, 1037, 1041, 1114],
  'the connection or its statement was ended': [1152, 1154, 1156, 1158, 1159, 1160, 1161, 1184, 1317, 1927, 3169, 4031],
  'it could not commit': [1180, 3100],
  'a table was being altered': [1412, 1615],
  'its proxy cannot reach it': [2002, 2003, 2006, 2013, 9001, 9002],
};
/** Another transaction won. The last is that of a cluster. */
const CONFLICTS = [1020, 1213, 3058, 3101];

const meaningOf = <Meaning extends string>(errno: number, meanings: Meanings<Meaning>): Meaning | undefined =>
  (Object.keys(meanings) as Meaning[]).find((meaning) => meanings[meaning]!.includes(errno));

/** The trouble of a server that only holds copies is not the hub's. */
export type MysqlSettings = MysqlConnection & { holdsCopies?: boolean };

const systemOf = ({ name, holdsCopies }: MysqlSettings): System => ({ type: holdsCopies ? 'mysql' : 'hub', name });

export const mysqlFault = (settings: MysqlConnection, kind: FaultKind, text: string): Fault =>
  new Fault(kind, `MySQL "${settings.name}": ${text}`, { system: systemOf(settings) });

export const unavailable = (settings: MysqlConnection, why: string): Fault =>
  mysqlFault(settings, 'Unavailable', `${settings.host}:${settings.port} is unavailable: ${why}`);

interface DriverError extends Error {
  errno?: number;
  sqlState?: string;
  code?: string;
  fatal?: boolean;
}

/** `sql` is the statement that failed. A login has none. */
export function classifyMysqlError(error: DriverError, settings: MysqlConnection, sql = ''): Error {
  const { errno = 0, code = '', fatal, message } = error;
  if (errno > 0) return serverFault(error, settings, sql);
  if (code === 'AUTH_SWITCH_PLUGIN_ERROR') return mysqlFault(settings, 'Config', `kdflow cannot log in: ${message}`);
  // Anything else is a mistake in how the driver was called.
  return fatal || code ? unavailable(settings, message || code) : error;
}

function serverFault(error: DriverError, settings: MysqlConnection, sql: string): Fault {
  const { name, host, port, database } = settings;
  const { errno = 0, sqlState = '', code, message } = error;
  const fields: FaultFields = { system: systemOf(settings), table: tablesIn(sql) || undefined };
  const fault = (kind: FaultKind, text: string, reason?: Text): Fault =>
    new MysqlFault(kind, `MySQL "${name}": ${text}`, errno, message, { ...fields, reason });
  // The driver knows MySQL's names, and from 4000 on MariaDB gives the numbers other meanings.
  const number = `error ${errno}${code && errno < 4000 ? `, ${code}` : ''}`;
  const tables = fields.table ?? 'a table';
  const holdsNoCells = /^\s*(CREATE|DROP|SET|SHOW|$)/i.test(sql);

  // First, since a trigger's SIGNAL can give any number and any words.
  const isAboutShape = errno === ROW_TOO_LARGE && /^\s*(CREATE|ALTER)/i.test(sql);
  if (!isAboutShape && (meaningOf(errno, REFUSALS) || /^(22|23|45)/.test(sqlState))) {
    const isRemoval = STILL_REFERRED_TO.includes(errno) && /^\s*DELETE/i.test(sql);
    const known = isRemoval ? 'removalReferredTo' : meaningOf(sqlState.startsWith('45') ? 1644 : errno, REFUSALS);
    const reason = because(known ?? 'mysqlError', errno);
    return new RowRefused(
      `MySQL "${name}" refused a row of ${tables}: ${reason.en} (${number}).`,
      errno,
      message,
      reason,
      fields,
    );
  }
  if (DENIED.includes(errno)) return fault('Credentials', `${message}. Check its user, password and privileges.`);
  if (errno === NO_SUCH_DATABASE) {
    return fault(
      'Config',
      `there is no database ${database}. Create it: CREATE DATABASE \`${database}\`;`,
      ofJobs.noDatabase(database),
    );
  }
  if (WRONG_SHAPE.includes(errno))
    return fault(
      'Config',
      `${message}. Run: kdflow apply`,
      fields.table ? ofJobs.noTableOrColumn(fields.table) : undefined,
    );
  if (errno === SYNTAX_ERROR) {
    return fault('Config', 'a statement has a syntax error. Check the conditions under `views`.');
  }
  if (errno === LOCK_WAIT_TIMEOUT) {
    const holder = 'such as a report, a backup or an open transaction. SHOW PROCESSLIST lists the sessions';
    return fault('Deadlock', `${tables} is locked by another session, ${holder}.`);
  }
  if (CONFLICTS.includes(errno))
    return fault('Deadlock', `another transaction won a conflict over ${tables} (${number}).`);
  const outage = meaningOf(errno, OUTAGES);
  if (outage) return fault('Unavailable', `${host}:${port} is unavailable: ${outage} (${number}).`);

  const refused = sql ? `a statement${fields.table ? ` on ${tables}` : ''}` : 'the login';
  const words =
    holdsNoCells || isAboutShape ? `: ${message}` : '. Its words are left out, since they may quote a cell.';
  return fault('Config', `it refused ${refused} (${number})${words}`);
}

/** The tables that a statement names. Quoted values go first, so that none can pass for a name. */
function tablesIn(sql: string): string {
  const bare = sql.slice(0, 50_000).replace(/(`[^`]*`)|'(?:[^'\\]+|\\.?)*'?/gs, '$1');
  const named = bare.matchAll(
    /(?:^\s*UPDATE|\b(?:INTO|FROM|JOIN|TABLE|VIEW))(?: IF(?: NOT)? EXISTS)?\s+(`[^`]+`|[\w.]+)/g,
  );
  return [...new Set(Array.from(named, ([, table]) => table))].join(' or ');
}
