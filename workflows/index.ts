export { hubAway } from './hub-away.js';
export { owner } from './owner/owner.js';
export { backfill, prove, reconcile, replay, sync, undo, verify } from './requester.js';
export { jobSlice } from './slice.js';
