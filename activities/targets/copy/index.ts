import type { Copy } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import type { TargetKind } from '../kind.js';
import { checkCopy, previewCopy } from './check.js';
import { surveyCopy } from './follower.js';
import { planCopy } from './plan.js';
import { copySource } from './source.js';
import { copyTarget } from './target.js';

export const copyKind: TargetKind<Copy> = {
  open: copyTarget,
  follower: { source: copySource, survey: surveyCopy },
  isSameTarget: ({ to, table }, { definition: old }) =>
    old.kind === 'copy' && old.to === to && sameName(old.table, table),
  plan: planCopy,
  check: checkCopy,
  preview: previewCopy,
};
