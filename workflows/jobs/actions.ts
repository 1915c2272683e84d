// What a job can do, besides reading bills and checking them.
import type { Pass } from '../../activities/contract/passes.js';
import type { ActionName, CheckName } from '../../activities/pipeline/close.js';

export const ACTIONS = {
  removeBehindGuard: { title: 'remove', actions: ['removeCollected'] },
  putBack: { title: 'put back', actions: ['putBack'] },
  moveWatermark: { title: 'move the watermark', checks: ['requireFields'], actions: ['moveWatermark'], quick: true },
  keepWatermark: { title: 'finish', checks: ['requireFields'], actions: ['moveWatermark'], quick: true },
  goLive: {
    title: 'go live',
    checks: ['requireFields'],
    actions: ['moveWatermark', 'noteFilled', 'noteReconciled'],
    quick: true,
  },
  noteNewConfig: { title: 'note the new config', actions: ['noteFilled'], quick: true },
  noteReconciled: { title: 'finish', checks: ['requireFields'], actions: ['noteReconciled'], quick: true },
  moveCursor: { title: 'move the cursor', actions: ['moveCursor'], quick: true },
  moveCursorPastAll: { title: 'move the cursor', actions: ['moveCursor', 'noteFilled'], quick: true },
  judgeAsFound: { title: 'judge', actions: ['judgeAsFound'], quick: true },
  judgeAsRepaired: { title: 'judge', actions: ['noteReconciled', 'judgeAsRepaired'], quick: true },
  beginProof: { title: 'begin the proof', actions: ['beginProof'], quick: true },
  addUpAndJudge: { title: 'add up and judge', actions: ['judgeProof'] },
} satisfies Record<string, Pass<never, CheckName, ActionName>>;
