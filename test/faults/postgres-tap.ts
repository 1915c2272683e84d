// Shows each statement that kdflow sends to PostgreSQL, on its way to the socket.
import pg from 'pg';
import { Connection } from '../../activities/databases/postgres/connection.js';
import { cut } from './mysql-tap.js';

/** `meddle` gets the statement's text and what it can do with it. Returns the function that takes the tap off. */
export function tapPostgres(meddle) {
  const { send, copyIn } = Connection.prototype;
  const tapped = (real) =>
    function (sql: string, ...rest) {
      const pass = () => real.call(this, sql, ...rest);
      // These are sent by the time, and not by a job.
      if (sql === '' || sql.includes('pg_stat_activity')) return pass();
      return meddle({
        sql,
        connection: this,
        pass,
        /** As if the server had answered with this SQLSTATE. A RAISE would pass for a trigger's. */
        refuse: (code: string) => this.wait(() => Promise.reject(serverError(code)), rest[1] ?? {}),
        hangUp: () => cut(this).then(pass),
      });
    };
  Object.assign(Connection.prototype, { send: tapped(send), copyIn: tapped(copyIn) });
  return () => void Object.assign(Connection.prototype, { send, copyIn });
}

const serverError = (code: string) => Object.assign(new pg.DatabaseError('Not now.', 0, 'error'), { code });
