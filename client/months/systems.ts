import type { Hub } from '../../activities/months/admin/open.js';
import type { Invocation } from '../invocation.js';

export const systemsOf = (invocation: Invocation): Hub => ({ config: invocation.config(), hub: invocation.hub() });
