// What a view lacks, judged from the state of the strategies that it reads.
import type { KeptView, Lack, SourceTable, ViewDataCentre, ViewSource } from '../../strategies/view-model.js';
import type { AppliedStrategy } from '../hub/strategies.js';
import type { SourceState, ViewState } from './store.js';

/** A strategy as it is now. */
export interface SourceFacts extends Pick<AppliedStrategy, 'id' | 'revision' | 'targetState'> {
  /** How many of its rows are dead letters, and so not in its table as Kingdee has them. */
  rejected: number;
}

export interface Judgement {
  lacks: Lack[];
  /** Columns that are NULL on every row, since some source cannot give them. */
  emptyColumns: string[];
  /** Strategies that lack what the view's SQL asks them about. */
  doubted: string[];
  sources: Record<string, Pick<SourceState, 'filledAs' | 'absent'>>;
}

export interface Placed {
  dataCentre: ViewDataCentre;
  source: ViewSource;
  table: SourceTable;
}

export const tablesOf = ({ dataCentres }: Pick<KeptView, 'dataCentres'>): Placed[] =>
  dataCentres.flatMap((dataCentre) =>
    dataCentre.sources.flatMap((source) => source.tables.map((table) => ({ dataCentre, source, table }))),
  );

export const refusing = (lacks: Lack[]): Lack[] => lacks.filter(({ isAllowed }) => !isAllowed);

/** Once Kingdee gives a field again, the rows have it only after a job has ended well. */
function absentFrom({ targetState, revision }: SourceFacts, known: SourceState['absent']): SourceState['absent'] {
  const { absent, masked, lastGoodSync, reconciled, filledRevision } = targetState;
  const after = `${lastGoodSync} ${reconciled?.all}`;
  const still = known && (known.after === after || filledRevision !== revision) ? known.fields : [];
  const fields = [...new Set([...Object.keys({ ...absent, ...masked }), ...still])].sort();
  return fields.length > 0 ? { fields, after } : undefined;
}

export function judgeView(
  kept: Pick<KeptView, 'dataCentres' | 'lacks' | 'columns'>,
  facts: ReadonlyMap<string, SourceFacts>,
  state?: ViewState,
): Judgement {
  const judged: Judgement = { lacks: [...kept.lacks], emptyColumns: [], doubted: [], sources: {} };
  const ungiven = new Set<string>();
  for (const { dataCentre, source, table } of tablesOf(kept)) {
    const { strategy, needs, gives, columns, digest } = table;
    const about = { connection: dataCentre.connection, source: source.name, strategy };
    const [now, known = {}] = [facts.get(strategy), state?.sources[strategy]];
    const { watermark, filledRevision, filledAt = {}, newTable, newSelection } = now?.targetState ?? {};
    const absent = now && absentFrom(now, known.absent);
    const filledAs = now && filledRevision === now.revision ? digest : known.filledAs;
    judged.sources[strategy] = { filledAs, absent };

    const isAbsent = (field: string): boolean => absent?.fields.includes(field) ?? false;
    const isUnfilled = (field: string): boolean => filledAt[columns[field]!] === null;
    for (const [name, fields] of Object.entries(gives))
      if (fields.every((field) => isAbsent(field) || isUnfilled(field))) ungiven.add(name);

    // Any other reload leaves what the view reads as it was.
    const isReloading =
      newTable || newSelection || !filledRevision || (filledAs ?? digest) !== digest || needs.some(isUnfilled);
    const fields = needs.filter(isAbsent);
    if (fields.length > 0) judged.lacks.push({ why: 'absent', ...about, fields, isAllowed: source.isAsked });
    if (fields.length > 0 && source.isAsked) judged.doubted.push(strategy);
    if (!watermark) judged.lacks.push({ why: 'unloaded', ...about });
    else if (isReloading) judged.lacks.push({ why: 'reloading', ...about });
    if (now?.rejected) judged.lacks.push({ why: 'rejected', ...about, rows: now.rejected, isAllowed: true });
  }
  judged.emptyColumns = kept.columns
    .filter(({ from }) => from.some((name) => ungiven.has(name)))
    .map(({ name }) => name);
  return judged;
}
