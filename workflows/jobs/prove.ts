import type { Job, JobPass } from './job.js';
import { confirm, look } from './shared.js';

const begin: JobPass = { title: 'begin the proof', checks: ['beginProof'], quick: true };
const judge: JobPass = { title: 'add up and judge', checks: ['judgeProof'] };

/** A verify of one month that keeps what it finds: both sides' totals, and every difference. */
export async function prove({ pass }: Job): Promise<void> {
  await pass(begin);
  const { suspects, window } = await pass(look);
  if (suspects > 0) await pass(confirm);
  await pass({ ...judge, window });
}
