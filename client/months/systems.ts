import type { Hub } from '../../activities/admin/proofs/months.js';
import type { Invocation } from '../invocation.js';

export const systemsOf = (invocation: Invocation): Hub => ({ config: invocation.config(), hub: invocation.hub() });
