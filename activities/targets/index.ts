// The kinds of target. A new one is a folder and a line here, and no workflow changes.
import type { Mover } from '../../strategies/model.js';
import { auditedSourceOf } from '../sources/index.js';
import type { Systems } from '../systems.js';
import { copyKind } from './copy/index.js';
import { pushKind } from './http/index.js';
import type { TargetKind } from './kind.js';
import { mirrorKind } from './mysql/index.js';
import type { Target, TargetContext } from './target.js';
import { writebackKind } from './writeback/index.js';

const KINDS: { [S in Mover as S['kind']]: TargetKind<S> } = {
  mirror: mirrorKind,
  push: pushKind,
  copy: copyKind,
  writeback: writebackKind(auditedSourceOf),
};

export const kindOf = (strategy: Mover): TargetKind => KINDS[strategy.kind];

export const openTarget = async (
  systems: Systems,
  strategy: Mover,
  step: number,
  context: TargetContext,
): Promise<Target> => kindOf(strategy).open(systems, strategy, context, step);
