// Runs the stand-in as its own process, and prints how to reach it as one line of JSON.
//   serve.ts [--port N] [--tables FILE]
// FILE is a JSON list of table definitions, each with its `rows`. KDFLOW_SANDBOX_PASSWORD sets the password.
import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { startSqlServer, type Cells, type TableDefinition } from './index.js';

const { values } = parseArgs({ options: { port: { type: 'string', default: '0' }, tables: { type: 'string' } } });
const json = values.tables ? await readFile(values.tables, 'utf8') : '[]';
const tables = JSON.parse(json) as (TableDefinition & { rows?: Cells[] })[];

const { data, url, ca } = await startSqlServer({
  port: Number(values.port),
  password: process.env.KDFLOW_SANDBOX_PASSWORD,
});
for (const table of tables) {
  data.createTable(table);
  data.insert(table.name, table.rows ?? []);
}
console.log(JSON.stringify({ url, ca }));
