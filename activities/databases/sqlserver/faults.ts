import mssql from 'mssql';
import type { SqlServerConnection } from '../../../strategies/model.js';
import { because, type ReasonKey } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';
import { ofJobs } from '../../contract/catalogue/refusals.js';
import { Fault } from '../../runtime/fault.js';

const DEADLOCK = 1205;
/** A lock's time-out, a session being killed, a database that is offline or failing over, and Azure's throttling. */
const BUSY = [596, 601, 922, 927, 942, 976, 983, 1222, 3906, 6005, 10928, 10929, 40197, 40501, 40613];
/** At login only: a database that is still recovering (or is misnamed), and a server that is being upgraded. */
const CANNOT_OPEN_DATABASE = 4060;
const NOT_UP_YET = [...BUSY, CANNOT_OPEN_DATABASE, 18401];
/** From this severity up, the trouble is the server's own, such as a full log. */
const SERVER_TROUBLE = 17;
const NO_PRIVILEGE = [229, 230, 916];
const NO_SUCH_NAME = [207, 208];
/** "The transaction ended in the trigger". */
const ROLLED_BACK_BY_TRIGGER = 3609;
/** Numbers from here up are raised by users' code, with any severity. */
const FIRST_OF_USERS = 50_000;
const ROW_RULES: Record<number, ReasonKey> = {
  547: 'constraint',
  2601: 'notUnique',
  2627: 'notUnique',
  2628: 'tooLongForTable',
  8152: 'tooLongForTable',
};

/** Of a value that the server cannot convert or store, or a NULL that it does not allow. */
const UNFIT = [220, 232, 241, 242, 245, 248, 511, 515, 1946, 4869, 8114, 8115];
/** A unique index cannot be made. Its words quote the repeated value. */
const REPEATS_VALUE = 1505;

/** Why the table did not take a row. Only `detail`, the server's own words, may quote a value. */
export interface RowRefusal {
  reason: Text;
  detail?: string;
}

/** One statement can end in several errors, as when a trigger raises its own and then rolls back. */
function errorsOf(last: mssql.RequestError): mssql.RequestError[] {
  return [...((last as { precedingErrors?: mssql.RequestError[] }).precedingErrors ?? []), last];
}

function passesByItself({ number = 0, class: severity }: mssql.RequestError): boolean {
  if (number === DEADLOCK || BUSY.includes(number)) return true;
  return number < FIRST_OF_USERS && Number(severity) >= SERVER_TROUBLE;
}

/**
 * The error of an UPDATE as a refusal, unless it is the server's or the statement's own. A rule can raise any error, so
 * whether it refuses one row or all is not told here: the other rows show that.
 */
export function refusalIn(error: unknown): RowRefusal | undefined {
  if (!(error instanceof mssql.RequestError && error.number)) return undefined;
  const errors = errorsOf(error);
  const { number = 0, procName } = errors[0]!;
  if (errors.some(passesByItself) || (!procName && [...NO_PRIVILEGE, ...NO_SUCH_NAME].includes(number)))
    return undefined;
  const isRaised = number === ROLLED_BACK_BY_TRIGGER || number >= FIRST_OF_USERS;
  return {
    reason: because(ROW_RULES[number] ?? (isRaised ? 'trigger' : 'sqlServerError'), number),
    detail: errors.map(({ message }) => message).join(' '),
  };
}

/** For a copy, where a mistake in a statement must not make a dead letter of every row. */
export function rowFault(
  error: unknown,
  { reason }: RowRefusal,
  { name }: SqlServerConnection,
  table: string,
): Fault | undefined {
  const { number = 0, procName } = errorsOf(error as mssql.RequestError)[0]!;
  if (!(procName || ROW_RULES[number] || UNFIT.includes(number) || number === ROLLED_BACK_BY_TRIGGER)) return undefined;
  const message = `SQL Server "${name}" refused a row of ${table}: ${reason.en} (error ${number}).`;
  return new Fault('BadData', message, { system: { type: 'sqlserver', name }, table });
}

/** The error of a statement that makes or alters a table, with the server's own words where they hold no value. */
export function definitionFault(error: unknown, settings: SqlServerConnection): Fault {
  const fault = toFault(error, settings, 'a table');
  if (fault.transient || !(error instanceof mssql.RequestError && error.number)) return fault;
  const mayQuote = ({ number = 0 }) => number === REPEATS_VALUE || number in ROW_RULES || UNFIT.includes(number);
  if (errorsOf(error).some(mayQuote)) return fault;
  const words = errorsOf(error).map(({ message }) => message);
  return new Fault('Config', `SQL Server "${settings.name}" refused a change to a table: ${words.join(' ')}`, fault);
}

/** The server's own message is left out, since it may quote a row. */
function statementFault(server: string, user: string, table: string, failure: mssql.RequestError): Fault {
  const { number = 0 } = failure;
  const error = `error ${number} on ${table}`;
  if (number === DEADLOCK) {
    return new Fault('Deadlock', `${server} ended a deadlock on ${table} by rolling kdflow's transaction back.`);
  }
  if (passesByItself(failure)) {
    return new Fault('Unavailable', `${server} cannot serve requests just now (${error}).`);
  }
  if (NO_PRIVILEGE.includes(number)) {
    const fix = `Grant "${user}" SELECT and UPDATE on it. A copy needs INSERT and DELETE too.`;
    return new Fault('Credentials', `${server} denied access (${error}). ${fix}`);
  }
  if (NO_SUCH_NAME.includes(number)) {
    return new Fault('Config', `${server} lacks a table or column (${error}). Run "kdflow check" to see which.`, {
      reason: ofJobs.noTableOrColumn(table),
    });
  }
  const lookUp = `SELECT text FROM sys.messages WHERE message_id = ${number}`;
  return new Fault('Config', `${server} refused a statement (${error}). To see what it means, run: ${lookUp}`);
}

function loginFault(server: string, { user, database }: SqlServerConnection, error: unknown): Fault {
  const { numbers = [] } = (error as { originalError?: { numbers?: number[] } }).originalError ?? {};
  const number = numbers.find((one) => NOT_UP_YET.includes(one));
  if (number === undefined) {
    return new Fault('Credentials', `${server} refused the login of "${user}". Check the user and the password.`);
  }
  const fix = ` If this lasts, check that the database "${database}" exists, and that "${user}" may open it.`;
  const fault = `${server} is not up yet (error ${number} at login).`;
  return new Fault('Unavailable', number === CANNOT_OPEN_DATABASE ? fault + fix : fault);
}

function rootCode(error: unknown): string {
  if (!(error instanceof Error)) return '';
  const inner = error instanceof mssql.MSSQLError ? error.originalError : error.cause;
  return rootCode(inner) || ('code' in error ? String(error.code) : '');
}

export function isDriverError(error: unknown): boolean {
  // The pool's wait for a free connection ends in an error of a class that the driver does not export.
  return error instanceof mssql.MSSQLError || (error instanceof Error && error.constructor.name === 'TimeoutError');
}

/** Turns whatever the driver threw, while working on `table`, into a fault. */
export function toFault(error: unknown, settings: SqlServerConnection, table: string): Fault {
  const { kind, message, reason } = describe(error, settings, table);
  const system = { type: 'sqlserver', name: settings.name } as const;
  return new Fault(kind, message, { system, reason, table: error instanceof mssql.RequestError ? table : undefined });
}

function describe(error: unknown, settings: SqlServerConnection, table: string): Fault {
  const { name, host, port, user, timeout } = settings;
  const server = `SQL Server "${name}" (${host}:${port})`;
  if (error instanceof mssql.RequestError && error.number) {
    return statementFault(server, user, table, errorsOf(error).find(passesByItself) ?? error);
  }

  const code = rootCode(error);
  if (code === 'ELOGIN') return loginFault(server, settings, error);
  if (code === 'ENOTLS') {
    const fix = 'Turn TLS on in the server, or set "encrypt: false" if the network is trusted.';
    return new Fault('Config', `${server} offers no encryption, so the password was not sent. ${fix}`);
  }
  if (code === 'EENCRYPT') return new Fault('Config', `${server} requires encryption. Remove "encrypt: false".`);
  if (/CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$/.test(code)) {
    const fix = 'Set "caFile" to its authority and use a host that it names, or set "trustServerCertificate: true".';
    return new Fault('Config', `${server} has a certificate that cannot be trusted (${code}). ${fix}`, {
      reason: ofJobs.untrusted(host),
    });
  }
  if (/^ERR_SSL_.*(PROTOCOL|LEGACY|TOO_SMALL)/.test(code)) {
    const fix = 'Patch the server so that it speaks TLS 1.2, or set "legacyTls: true".';
    return new Fault('Config', `${server} offers only outdated TLS (${code}). ${fix}`, { reason: ofJobs.oldTls(host) });
  }
  if (code === 'EPARAM') return new Fault('Bug', `The driver refused a parameter of a statement on ${table}.`);
  if (code === 'ETIMEOUT') {
    const fix = `If this lasts, look for a long transaction that locks ${table}, or raise "timeout".`;
    return new Fault('Unavailable', `${server} did not answer within ${timeout / 1000} s. ${fix}`);
  }
  const fix = 'If this lasts, check the host and port, and that the server accepts TCP connections.';
  return new Fault('Unavailable', `${server} cannot be reached, or hung up (${code || 'no connection'}). ${fix}`);
}
