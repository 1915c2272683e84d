import type { Job } from './job.js';
import { confirm, look } from './shared.js';

/** A verify of one month that keeps what it finds: both sides' totals, and every difference. */
export async function prove(job: Job): Promise<void> {
  await job.do('beginProof');
  const { suspects, window } = await job.pass(look);
  if (suspects > 0) await job.pass(confirm);
  await job.do('addUpAndJudge', { window });
}
