// The run log.
import type { Request } from 'express';
import type { VNode } from 'preact';
import { explainFault } from '../../../activities/contract/catalogue/faults.js';
import { counted, jobKinds, jobOutcomes } from '../../../activities/contract/catalogue/jobs.js';
import { lengthOfTime } from '../../../activities/contract/catalogue/text.js';
import type { Run } from '../../../activities/contract/jobs.js';
import { readRuns } from '../../../activities/hub/runs.js';
import { strategyId } from '../../../activities/hub/strategies.js';
import type { Tone } from '../health.js';
import { PAGE_SIZE, paths, strategyNamed, useVisit, type Visit } from '../visit.js';
import { ops } from '../words/actions.js';
import { heads } from '../words/frame.js';
import { strategy as words } from '../words/strategy.js';
import type { Page } from './layout.js';
import { Badge, Card, Detail, Heading, Table, Time, Value } from './parts.js';

type Logged = Omit<Run, 'strategy'>;

/** A job that is done may still have found differences, so none is green. */
const TONES: Record<Run['outcome'], Tone> = { done: 'idle', failed: 'bad', cancelled: 'warn', skipped: 'idle' };

function Result({ run: { outcome, summary, counts, notes, fault } }: { run: Logged }): VNode {
  const { t, language } = useVisit();
  // The log has its summaries in English only.
  if (language === 'en') return <Value of={[summary, ...notes].join(' ')} />;
  const hasMore = outcome !== 'done' || notes.length > 0;
  return (
    <>
      {fault && <p>{t(explainFault({ ...fault, message: summary }).what)}</p>}
      {!fault && outcome === 'failed' && <p>{t(ops.noReason)}</p>}
      {t(counted(counts)) || (outcome === 'done' && t(words.nothingToChange))}
      {hasMore && <Detail lines={[summary, ...notes]} />}
    </>
  );
}

export function Jobs({ strategy, runs, paged }: { strategy: string; runs: Logged[]; paged?: boolean }): VNode {
  const { t } = useVisit();
  return (
    <Table
      rows={runs}
      paged={paged}
      empty={words.noJobs}
      idOf={({ job, endedAt }) => `job-${job}-${endedAt}`}
      columns={[
        { head: heads.when, cell: ({ startedAt }) => <Time at={startedAt} /> },
        {
          head: heads.job,
          cell: ({ job, kind }) => (
            <a class="whole" href={paths.strategy(strategy, `/jobs/${job}`)} title={t(words.inTemporal)}>
              {t(jobKinds[kind])} ↗
            </a>
          ),
        },
        { head: heads.outcome, cell: ({ outcome }) => <Badge tone={TONES[outcome]} label={jobOutcomes[outcome]} /> },
        { head: heads.took, number: true, cell: ({ startedAt, endedAt }) => t(lengthOfTime(endedAt - startedAt)) },
        { head: heads.result, cell: (run) => <Result run={run} /> },
      ]}
    />
  );
}

export async function jobsPage(visit: Visit, { params }: Request): Promise<Page> {
  const { t, backend, config, skip } = visit;
  const { name } = strategyNamed(visit, params.name);
  const runs = await readRuns(backend.hub(), strategyId(config, name), PAGE_SIZE + 1, { skip });
  const content = (
    <>
      <Heading title={t(words.allJobs)} strategy={name} />
      <Card>
        <Jobs strategy={name} runs={runs} paged />
      </Card>
    </>
  );
  return { title: words.allJobs, section: 'overview', content };
}
