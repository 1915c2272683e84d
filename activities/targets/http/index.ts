import type { Push } from '../../../strategies/model.js';
import { pushSource } from '../../journal/follow/table.js';
import { Fault } from '../../runtime/fault.js';
import { ok } from '../../runtime/findings.js';
import type { TargetKind } from '../kind.js';
import { surveyPush } from './follower.js';
import { pushTarget } from './target.js';

export const pushKind: TargetKind<Push> = {
  open: pushTarget,
  follower: { source: pushSource, survey: surveyPush },
  isSameTarget: ({ mirror, to }, { definition: old }) => old.kind === 'push' && old.mirror === mirror && old.to === to,
  check: (_, { mirror, to }) => [ok(`It sends the bills of ${mirror} to ${to}.`)],
  preview: (_, { mirror }) => Promise.reject(new Fault('BadRequest', `Preview its mirror: kdflow preview ${mirror}`)),
};
