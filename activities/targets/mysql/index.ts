import type { Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import type { TargetKind } from '../kind.js';
import { checkRows } from './check-rows.js';
import { planMirror } from './plan.js';
import { previewMirror } from './preview.js';
import { mirrorTarget } from './target.js';

export const mirrorKind: TargetKind<Mirror> = {
  open: (_, mirror, context) => mirrorTarget(mirror, context),
  isSameTarget: ({ table }, { definition: old }) => old.kind === 'mirror' && sameName(old.table, table),
  plan: planMirror,
  check: checkRows,
  preview: previewMirror,
};
