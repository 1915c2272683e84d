// One strategy.
import type { Request } from 'express';
import type { VNode } from 'preact';
import { readDays } from '../../../activities/admin/console/days.js';
import { ofCopies } from '../../../activities/contract/catalogue/copies.js';
import { differenceKinds } from '../../../activities/contract/catalogue/letters.js';
import { remarks } from '../../../activities/contract/catalogue/remarks.js';
import { sentences } from '../../../activities/contract/catalogue/text.js';
import { NO_PAUSE } from '../../../activities/contract/owner.js';
import { grouped } from '../../../activities/contract/words.js';
import { withLabels } from '../../../activities/display/columns.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { readRuns } from '../../../activities/hub/runs.js';
import { followsMirror, strategyId } from '../../../activities/hub/strategies.js';
import { listProblemBills, PROBLEM_REASONS, type ProblemBills } from '../../../activities/hub/unsettled.js';
import { kingdeeOf } from '../../../activities/systems.js';
import type { Strategy } from '../../../strategies/model.js';
import { actionsOf } from '../action-record.js';
import { subtitleOf } from '../subtitles.js';
import { overviewOf, PAGE_SIZE, paths, strategyNamed, useVisit, type Visit } from '../visit.js';
import { actions, ops } from '../words/actions.js';
import { frame, heads } from '../words/frame.js';
import { status } from '../words/health.js';
import { mapping } from '../words/mapping.js';
import { strategy as words } from '../words/strategy.js';
import { Actions } from './activity.js';
import { FieldName, tableOf } from './cells.js';
import { Charts } from './charts.js';
import { Jobs } from './jobs.js';
import type { Page } from './layout.js';
import { LetterGroups, readLetterGroups, tracedIn } from './letters.js';
import { Act, ActionForm, Ago, BillLink, Card, Facts, Table, Tick, Time } from './parts.js';
import { hasTroubles, hasVerdicts, Health, LastVerdict, Now, Troubles } from './status.js';

const SHOWN = { bills: 20, runs: 10, actions: 5 };
const DAYS_LAST = 30_000;
const NOT_HELD = PROBLEM_REASONS.filter((reason) => reason !== 'held');

async function readStrategy(visit: Visit, strategy: Strategy) {
  const { backend, config } = visit;
  const [hub, id] = [backend.hub(), strategyId(config, strategy.name)];
  const [differences, removals, runs, done, groups, days] = await Promise.all([
    listProblemBills(hub, id, NOT_HELD, SHOWN.bills),
    listProblemBills(hub, id, ['held'], PAGE_SIZE + 1, visit.skip),
    readRuns(hub, id, SHOWN.runs, { eventful: true }),
    actionsOf(backend, { strategy: strategy.name, limit: SHOWN.actions }),
    readLetterGroups(visit, strategy),
    backend.shared(`days ${strategy.name}`, DAYS_LAST, () => readDays(hub, config, strategy)),
  ]);
  return { strategy, seen: overviewOf(visit, strategy), differences, removals, runs, done, groups, days };
}

type StrategyProps = Awaited<ReturnType<typeof readStrategy>>;

export async function strategyPage(visit: Visit, { params }: Request): Promise<Page> {
  const { t } = visit;
  const props = await readStrategy(visit, strategyNamed(visit, params.name));
  const { strategy, seen, days, groups, differences, removals, runs, done } = props;
  const { name } = strategy;
  const title = nameOfStrategy(visit.config, name);
  const content = (
    <>
      <div class="heading">
        <div>
          <div class="row">
            <h1>{t(title)}</h1>
            <Health seen={seen} />
          </div>
          <p class="muted">{t(subtitleOf(strategy))}</p>
        </div>
        <Buttons {...props} />
      </div>
      {hasTroubles(seen) && <Troubles seen={seen} />}
      <Summary {...props} />
      {groups.length > 0 && <LetterGroups strategy={name} groups={groups} />}
      <div id="differences" class="stack">
        {removals.total > 0 && <Removals strategy={strategy} held={removals} />}
        {differences.total > 0 && (
          <Card title={words.differences}>
            <Bills strategy={strategy} open={differences} />
          </Card>
        )}
      </div>
      <Charts strategy={strategy} days={days} />
      <Card id="jobs" title={words.jobs} aside={<a href={paths.strategy(name, '/jobs')}>{t(words.allJobs)}</a>}>
        <Jobs strategy={name} runs={runs} />
        <small>{t(words.onlyEventful)}</small>
      </Card>
      {done.length > 0 && (
        <Card id="activity" title={frame.activity}>
          <Actions rows={done} />
        </Card>
      )}
    </>
  );
  return { title, section: 'overview', live: true, content };
}

function Buttons({ strategy, seen: { paused, failing, phase } }: StrategyProps): VNode {
  const { t, person } = useVisit();
  const { name, kind } = strategy;
  return (
    <div class="row" id="buttons">
      {/* A resume that lifts no pause allows another login after a refused one. */}
      {failing && !paused && <Act kind="resume" strategy={name} fields={{ pause: NO_PAUSE }} label={ops.tryAgain} />}
      {!paused && <Act kind="sync" strategy={name} />}
      {!paused && phase === 'live' && hasVerdicts(strategy) && (
        <Act kind="verify" strategy={name} label={kind === 'copy' ? ofCopies.verify : undefined} />
      )}
      {person!.mayAct && (
        <a class="button" href={paths.strategy(name, '/pause')}>
          {t(actions.pause)}
        </a>
      )}
      {kind !== 'keep-alive' && (
        <a class="button" href={paths.strategy(name, '/mapping')}>
          {t(mapping.title)}
        </a>
      )}
    </div>
  );
}

function Summary({ strategy, seen, days, groups, differences, removals }: StrategyProps): VNode {
  const { t, time, config } = useVisit();
  const { lastGoodSync, staleAt, lastVerification, absentFields = [] } = seen;
  const { callsPerDay } = kingdeeOf(config, strategy);
  const notes = [
    lastVerification?.text.summary,
    strategy.kind !== 'keep-alive' && groups.length + differences.total + removals.total === 0 && words.nothingOpen,
    ...(seen.remarks ?? []),
    absentFields.length > 0 && remarks.absentFields(absentFields),
  ];
  return (
    <Card id="summary">
      <Facts
        of={[
          [heads.lastGoodSync, <Ago at={lastGoodSync} />, staleAt && t(status.staleAt(time(staleAt)))],
          hasVerdicts(strategy) && [heads.verdict, <LastVerdict seen={seen} />],
          !followsMirror(strategy) && [
            words.callsToday,
            grouped(days.at(-1)!.calls),
            t(callsPerDay ? words.ofBudget(callsPerDay) : words.noBudget),
          ],
          [heads.now, <Now seen={seen} />],
        ]}
      />
      <div class="muted notes">{notes.map((note) => note && <p>{t(withLabels(tableOf(strategy), note))}</p>)}</div>
    </Card>
  );
}

function Removals({ strategy, held }: { strategy: Strategy; held: ProblemBills }): VNode {
  const { t, person } = useVisit();
  const { mayAct } = person!;
  return (
    <Card id="removals" title={words.removals}>
      <p>{t(strategy.kind === 'copy' ? ofCopies.held : sentences(words.removalsMean, mayAct && ops.checkFirst))}</p>
      <ActionForm kind="remove-held" strategy={strategy.name} as="stack">
        <Bills strategy={strategy} open={held} ticks={mayAct} paged />
        {mayAct && (
          <div class="row">
            <button>{t(actions['remove-held'])}</button>
          </div>
        )}
      </ActionForm>
    </Card>
  );
}

function Bills({
  strategy,
  open,
  ticks,
  paged,
}: {
  strategy: Strategy;
  open: ProblemBills;
  ticks?: boolean;
  paged?: boolean;
}): VNode {
  const { first, total } = open;
  const kinds = { ...differenceKinds, ...(strategy.kind === 'copy' && ofCopies.differences) };
  const { t } = useVisit();
  return (
    <Table
      rows={first}
      total={paged ? undefined : total}
      paged={paged}
      idOf={({ bill, reason }) => `${reason}-${bill}`}
      columns={[
        {
          head: heads.bill,
          cell: ({ bill, billNumber }) => (
            <>
              {ticks && <Tick name="bill" value={billNumber ?? bill} label={billNumber ?? bill} />}
              <BillLink strategy={tracedIn(strategy)} id={bill} number={billNumber} />
            </>
          ),
        },
        { head: heads.difference, cell: ({ reason }) => t(kinds[reason]) },
        first.some(({ columns }) => columns.length > 0) && {
          head: heads.column,
          cell: ({ columns }) =>
            columns.map((name, at) => [at > 0 && ', ', <FieldName table={tableOf(strategy)} name={name} />]),
        },
        { head: heads.since, cell: ({ foundAt }) => <Time at={foundAt} /> },
      ]}
    />
  );
}
