// What kdflow is measured against. They share no code with it, check nothing, and parse numbers as doubles.
import type { Pool } from 'mysql2/promise';

const SERVICES = 'Kingdee.BOS.WebApi.ServicesStub';
const ORDER = 'FID,FSTKTRSOUTENTRY_FEntryID';
const ROWS_IN_A_REPLACE = 200;

/** Logs in, and returns a function that reads a page by offset. */
async function openSession({ url, credentials: { acctId, username, password } }, fields: string[]) {
  const post = (service, parameters, headers = {}) =>
    fetch(`${url}/${SERVICES}.${service}.common.kdsvc`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ parameters }),
    });
  const login = await (await post('AuthService.ValidateUser', [acctId, username, password, 2052])).json();
  return (StartRow: number, Limit: number) => {
    const query = { FormId: 'STK_TRANSFEROUT', FieldKeys: fields.join(), OrderString: ORDER, StartRow, Limit };
    const headers = { 'kdservice-sessionid': login.KDSVCSessionId };
    return post('DynamicFormService.ExecuteBillQuery', [JSON.stringify(query)], headers);
  };
}

/** One session, offset pages, and REPLACE into a copy of kdflow's table. Returns rows a second. */
export async function serialScript(galaxy, db: Pool, columns, { pageSize, rows }): Promise<number> {
  await db.query('CREATE TABLE reference LIKE transfer_out');
  const readPage = await openSession(
    galaxy,
    columns.map(({ from }) => from),
  );
  const began = performance.now();
  for (let read = 0; read < rows; read += pageSize) {
    const page = await (await readPage(read, pageSize)).json();
    for (let first = 0; first < page.length; first += ROWS_IN_A_REPLACE) {
      await db.query('REPLACE INTO reference (??) VALUES ?', [
        columns.map(({ name }) => name),
        page.slice(first, first + ROWS_IN_A_REPLACE),
      ]);
    }
  }
  const seconds = (performance.now() - began) / 1000;
  const [[{ written }]] = await db.query('SELECT COUNT(*) AS written FROM reference');
  await db.query('DROP TABLE reference');
  if (written !== rows) throw new Error(`The reference wrote ${written} of ${rows} rows.`);
  return rows / seconds;
}

/** Four sessions that read full pages and throw them away. Returns rows a second. */
export async function sourceLimit(galaxy, columns, rows: number, pageSize = 2000): Promise<number> {
  const sessions = await Promise.all(
    [1, 2, 3, 4].map(() =>
      openSession(
        galaxy,
        columns.map(({ from }) => from),
      ),
    ),
  );
  const began = performance.now();
  await Promise.all(
    sessions.map(async (readPage, session) => {
      for (let first = session * pageSize; first < rows; first += 4 * pageSize) {
        const { byteLength } = await (await readPage(first, pageSize)).arrayBuffer();
        if (byteLength < pageSize * columns.length) throw new Error('The simulator did not give a full page.');
      }
    }),
  );
  return rows / ((performance.now() - began) / 1000);
}
