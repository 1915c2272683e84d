// What a sync of a large table costs, in Kingdee's calls and in MySQL's time.
/** Waiting for a turn at Kingdee, and clearing up after the backfill, are not the sync's work. */
const APART = 'GET_LOCK|DELETE FROM kdflow_job_bill';

export async function measureSyncs({ galaxy, db, run }, lines: number, show) {
  // Every statement of the connections that are opened from now on.
  await db.query("SET GLOBAL log_output = 'TABLE', long_query_time = 0, slow_query_log = 1");
  async function sync(job, measure: string) {
    await db.query('TRUNCATE mysql.slow_log');
    const { calls, rows, seconds } = await job('sync');
    const [[{ busy }]] = await db.query(
      `SELECT SUM(TIME_TO_SEC(query_time)) AS busy FROM mysql.slow_log WHERE sql_text NOT RLIKE '${APART}'`,
    );
    show(measure, `${calls} calls, ${rows} rows, ${Number(busy).toFixed(1)} s in MySQL (${seconds.toFixed(1)} s)`);
  }

  await run(async (job) => {
    await sync(job, 'the first sync');
    await sync(job, 'nothing to do');
    const { id, had } = await galaxy.ask('deleteOne');
    await sync(job, 'one old bill deleted');
    const [[held]] = await db.query('SELECT COUNT(*) AS n, SUM(FID = ?) AS ofBill FROM transfer_out', [id]);
    if (held.n !== lines - had || Number(held.ofBill) > 0) throw new Error('The table differs.');
  });
}
