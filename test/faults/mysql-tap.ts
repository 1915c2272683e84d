// Shows each statement that kdflow sends to MySQL, on its way to the socket.
import { Connection } from '../../activities/databases/mysql/connection.js';

/** `meddle` gets the statement's text and what it can do with it. Returns the function that takes the tap off. */
export function tapMysql(clocks, meddle) {
  const { send } = Connection.prototype;
  /** Whether a connection is new depends on timing, so the statements that set one up are not shown. */
  const setUp = new WeakSet();
  const clockOf = new WeakMap();

  Connection.prototype.send = async function (statement) {
    const { sql } = statement;
    if (!setUp.has(this)) {
      if (sql === 'COMMIT') setUp.add(this);
      return send.call(this, statement);
    }
    const pass = async () => {
      const now = clocks.of('hub');
      if (clockOf.get(this) !== now && /UTC_TIMESTAMP|NOW\(/.test(sql)) {
        await send.call(this, { sql: `SET timestamp = ${now / 1000}` });
        clockOf.set(this, now);
      }
      return send.call(this, statement);
    };
    return meddle({
      sql,
      connection: this,
      pass,
      /** The server itself answers with this error. */
      refuse: (errno: number) => send.call(this, { sql: `SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = ${errno}` }),
      hangUp: () => cut(this).then(pass),
    });
  };
  return () => void (Connection.prototype.send = send);
}

export async function cut({ socket }) {
  if (!socket.closed) await new Promise((closed) => socket.destroy().once('close', closed));
}
