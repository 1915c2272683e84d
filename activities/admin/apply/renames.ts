// Which strategies `apply` renames, and the hub as it will be afterwards, from which everything else is planned.
import type { Config, Strategy } from '../../../strategies/model.js';
import { epochLane, raiseEpoch } from '../../hub/epoch.js';
import { renameObject, saveObject } from '../../hub/objects.js';
import { moveRecord, moveRest } from '../../hub/renaming.js';
import {
  fingerprintOf,
  followsMirror,
  readOwnApplied,
  redefine,
  strategyId,
  type AppliedStrategy,
} from '../../hub/strategies.js';
import type { Database } from '../../databases/mysql/database.js';
import { runDdl } from '../../databases/mysql/ddl.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { kindOf } from '../../targets/index.js';
import { readTableShape } from '../../targets/mysql/table-shape.js';
import type { ApplyStep, Problem } from './step.js';

export interface Rename {
  from: string;
  to: string;
  /** How far an earlier `apply` came. */
  begun?: { moved?: boolean };
  /** Its table's name before and after. If `pending`, the table still has the old one, and `apply` renames it. */
  table?: { from: string; to: string; pending?: boolean };
}

export interface Renames {
  renames: Rename[];
  problems: Problem[];
}

export async function findRenames(db: Database, config: Config, ours: AppliedStrategy[]): Promise<Renames> {
  const found: Renames = { renames: [], problems: [] };
  const appliedAs = (name?: string): AppliedStrategy | undefined => ours.find((one) => one.definition.name === name);
  const isConfigured = (name: string): boolean => Object.hasOwn(config.strategies, name);

  // One that was begun is finished whatever the config says now, or half of its rows would be out of reach.
  for (const { definition, targetState } of ours) {
    if (!targetState.renaming) continue;
    const [{ from, table }, to] = [targetState.renaming, definition.name];
    const pending = table && !(await readTableShape(db, table.to));
    found.renames.push({ from, to, begun: targetState.renaming, table: table && { ...table, pending } });
    const message = `Its rename to ${to} is not finished. Apply the config that renamed it, and then this one.`;
    if (isConfigured(from)) found.problems.push({ strategy: from, message });
  }

  for (const strategy of Object.values(config.strategies)) {
    const { name, renamedFrom } = strategy;
    const refuse = (message: string): void => void found.problems.push({ strategy: name, message });
    const own = appliedAs(name);
    if (renamedFrom === name) refuse('renamedFrom is its own name. Give the name that it had before, or remove it.');
    if (renamedFrom === name || (own && own.definition.renamedFrom === renamedFrom)) continue;
    const old = appliedAs(renamedFrom) ?? (own ? undefined : readerBefore(config, strategy, ours));
    if (!old) continue;

    const from = old.definition.name;
    const rival = found.renames.find((rename) => rename.from === from);
    if (own)
      refuse(
        `It has been applied under this name, so it cannot take over the state of ${from}. Remove renamedFrom, or choose a new name.`,
      );
    else if (rival) refuse(`${rival.to} is renamed from ${from} too. Only one can take over its state.`);
    else if (isConfigured(from))
      refuse(
        `It is renamed from ${from}, which is still in the config. Apply the rename first, and add a new ${from} after that.`,
      );
    else if (old.definition.kind !== strategy.kind)
      refuse(`It is a ${strategy.kind}, and ${from} is a ${old.definition.kind}. Remove renamedFrom.`);
    else found.renames.push({ from, to: name, table: await followTable(db, old.definition, strategy, refuse) });
  }
  return found;
}

/** The strategy that read a member's data centre before `from` became a list, or before its connection was renamed. */
function readerBefore(config: Config, member: Strategy, ours: AppliedStrategy[]): AppliedStrategy | undefined {
  // A copy goes by its table, since its name follows from how the config lists it.
  if (member.kind === 'copy') {
    const leaving = ours.filter(({ definition, retired }) => !retired && !config.strategies[definition.name]);
    return leaving.find((old) => kindOf(member).isSameTarget(member, old, config));
  }
  const { group, from, renamedFrom } = member;
  const name = group && (renamedFrom?.slice(0, -`-${from}`.length) ?? group);
  const kin = ours.filter(({ definition, retired }) => !retired && (definition.group ?? definition.name) === name);
  const hasLostItsConnection = (old: AppliedStrategy): boolean =>
    !Object.hasOwn(config.connections, old.definition.from) && readsSameTenant(config, old, from);
  return kin.find(({ definition }) => definition.from === from) ?? kin.find(hasLostItsConnection);
}

/** The fingerprint stands for the tenant too, which the definition does not hold. */
const readsSameTenant = (config: Config, { definition, fingerprint }: AppliedStrategy, from: string): boolean =>
  fingerprintOf(config, { ...definition, from }) === fingerprint;

/**
 * A person renames a table, since reports read it. But each data centre's table is named after its connection, and
 * reports read the view over them, so `apply` renames those itself.
 */
async function followTable(
  db: Database,
  old: Strategy,
  strategy: Strategy,
  refuse: (message: string) => void,
): Promise<Rename['table']> {
  if (old.kind !== 'mirror' || strategy.kind !== 'mirror' || old.table === strategy.table) return undefined;
  const [from, to] = [old.table, strategy.table];
  const isTaken = await readTableShape(db, to);
  if (!(await readTableShape(db, from))) return isTaken && { from, to };
  if (!strategy.group || (old.group && old.from === strategy.from)) return undefined;
  if (!isTaken) return { from, to, pending: true };
  refuse(
    `It takes the place of ${old.name}, so its table ${quoteName(from)} is to be renamed to ${quoteName(to)}. ` +
      'That name is taken. Fix: rename or drop what has it, or give the connection another name.',
  );
  return undefined;
}

/** What was applied, with the new names wherever it has the old. A new name alone is no reason to reload. */
export function afterRenames(config: Config, applied: AppliedStrategy, renames: Rename[]): AppliedStrategy {
  const renameOf = (name: string): Rename | undefined => renames.find(({ from, begun }) => from === name && !begun);
  const renamed = (name: string): string => renameOf(name)?.to ?? name;
  const tableOf = (name: string, table: string): string => renameOf(name)?.table?.to ?? table;
  const old = applied.definition;
  const definition = structuredClone({ ...old, name: renamed(old.name), after: old.after.map(renamed) });
  if (renameOf(old.name)) definition.renamedFrom = config.strategies[definition.name]!.renamedFrom;
  if (followsMirror(definition)) definition.mirror = renamed(definition.mirror);
  if (definition.kind === 'mirror') {
    definition.table = tableOf(old.name, definition.table);
    for (const { lookup } of definition.columns)
      if (lookup) [lookup.table, lookup.strategy] = [tableOf(lookup.strategy, lookup.table), renamed(lookup.strategy)];
  }

  const { from } = config.strategies[definition.name] ?? old;
  const fingerprint = readsSameTenant(config, applied, from)
    ? fingerprintOf(config, { ...definition, from })
    : applied.fingerprint;
  return { ...applied, id: strategyId(config, definition.name), definition, fingerprint };
}

/** `endOwner` ends the owner of an old name, whose work is shut out by then. */
export function renameSteps(
  db: Database,
  config: Config,
  renames: Rename[],
  endOwner?: (name: string) => Promise<void>,
): ApplyStep[] {
  return renames.flatMap((rename) => {
    const { from, to, begun, table } = rename;
    const description = `${begun ? 'Finish renaming' : 'Rename'} ${from} to ${to}, with its state`;
    const beginning = { make: async () => void (begun ?? (await begin(db, config, rename))) };
    async function make(): Promise<void> {
      await endOwner?.(from);
      if (!begun?.moved) await moveRest(db, config, from, to);
    }
    return [beginning, ...(table?.pending ? [renameTable(db, config, to, table)] : []), { description, make }];
  });
}

/** Between the two halves of a rename, when neither name's jobs can write. */
function renameTable(
  db: Database,
  config: Config,
  name: string,
  { from, to }: { from: string; to: string },
): ApplyStep {
  const sql = `RENAME TABLE ${quoteName(from)} TO ${quoteName(to)}`;
  async function make(): Promise<void> {
    await runDdl(db, sql);
    if (!config.joinedViews.some((view) => view.name === from)) return;
    // Reports read this until the view over all the data centres is made, which waits for every ALTER TABLE.
    const strategy = strategyId(config, name);
    await saveObject(db, { name: from, kind: 'view', strategy, created: true, removalAllowed: false });
    await runDdl(db, `CREATE VIEW ${quoteName(from)} AS SELECT * FROM ${quoteName(to)}`);
  }
  const description = `Rename the table ${from} to ${to}`;
  return { description, sql, needs: ['ALTER', 'CREATE', 'CREATE VIEW', 'DROP', 'INSERT'], make };
}

function begin(db: Database, config: Config, rename: Rename): Promise<void> {
  return epochLane(db, rename.from).transaction(async (tx) => {
    const before = await readOwnApplied(tx, config);
    await moveRecord(tx, config, rename.from, rename.to, rename.table);
    if (rename.table) await renameObject(tx, rename.table.from, rename.table.to);
    for (const applied of before) {
      const after = afterRenames(config, applied, [rename]);
      if (JSON.stringify(after.definition) === JSON.stringify(applied.definition)) continue;
      // A push must not go on from a journal that is half moved.
      if (after.fingerprint !== applied.fingerprint) await raiseEpoch(tx, after.id);
      await redefine(tx, after);
    }
  });
}
