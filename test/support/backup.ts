/** Copies every table of a world's database, and returns the function that puts the copy back. */
export async function backUp({ sql }) {
  const tables = (await sql(`SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'`)).map((row) => Object.values(row)[0]);
  const copies = await Promise.all(tables.map(async (table) => [table, await sql(`SELECT * FROM ${table}`)]));
  return async () => {
    for (const [table, rows] of copies) {
      await sql(`DELETE FROM ${table}`);
      if (rows.length > 0) await sql(`INSERT INTO ${table} VALUES ?`, [rows.map(Object.values)]);
    }
  };
}

/** The same for PostgreSQL. The tables are read in one statement, and put back in one transaction. */
export async function backUpPostgres(sql) {
  const tables = (await sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1 DESC")).map(
    ({ tablename }) => tablename,
  );
  const [copies] = await sql(
    `SELECT ${tables.map((table) => `(SELECT quote_nullable(array_agg(t)) FROM ${table} t) AS ${table}`)}`,
  );
  const inserts = tables.map((table) => `INSERT INTO ${table} SELECT * FROM unnest(${copies[table]}::${table}[])`);
  return () => sql(`TRUNCATE ${tables}; ${inserts.join('; ')}`);
}
