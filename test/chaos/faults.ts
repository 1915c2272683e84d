// The faults of a chaos run. Each resolves once it has struck and is over.
import { setTimeout as sleep } from 'node:timers/promises';

export const WORKER_TIMEOUT = 6000;
const LONGEST_WAIT_FOR_A_CALL = 60_000;

/** Only a fault that hits a call counts, so this waits for one. */
async function strike(simulator, fault, times = 1): Promise<boolean> {
  const planted = simulator.plant(fault, { times });
  for (let waited = 0; planted.hits === 0 && waited < LONGEST_WAIT_FOR_A_CALL; waited += 100) await sleep(100);
  if (planted.hits === 0) planted.clear();
  return planted.hits > 0;
}

/** `weight` is how often it is drawn. `strike` returns false if it hit nothing. */
export const FAULTS = {
  'worker killed': {
    weight: 3,
    async strike({ workers, startWorker, random }) {
      const index = random(workers.length);
      await workers[index].kill();
      await (workers[index] = startWorker()).started;
    },
  },
  'worker frozen past its time-out, then woken': {
    weight: 2,
    async strike({ workers, random }) {
      const { child } = workers[random(workers.length)];
      child.kill('SIGSTOP');
      await sleep(WORKER_TIMEOUT * 2 + random(3000));
      child.kill('SIGCONT');
    },
  },
  'MySQL restarted': { weight: 1, strike: ({ mysql, random }) => mysql.restart(() => sleep(random(2000))) },
  'Temporal restarted': { weight: 1, strike: ({ temporal, random }) => temporal.restart(() => sleep(random(2000))) },
  'SQL Server stand-in restarted': {
    weight: 1,
    strike: ({ company, random }) => company.stores.restart(() => sleep(random(3000))),
  },
  'session lost': { weight: 2, strike: ({ company }) => strike(company.galaxy, { kind: 'sessionLost' }) },
  'rate limit': { weight: 2, strike: ({ company }) => strike(company.galaxy, { kind: 'rateLimit', waitSeconds: 1 }) },
  '502 page': {
    weight: 2,
    strike: ({ company, random }) => strike(company.galaxy, { kind: 'badGateway' }, 1 + random(5)),
  },
  'reply cut short': {
    weight: 2,
    strike: ({ company, random }) => strike(company.galaxy, { kind: 'cutShort', cleanly: random(2) === 0 }),
  },
  'reply that never comes': { weight: 2, strike: ({ company }) => strike(company.galaxy, { kind: 'hang' }) },
};
