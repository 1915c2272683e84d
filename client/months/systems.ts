import { userInfo } from 'node:os';
import type { Hub } from '../../activities/admin/proofs/months.js';
import type { Invocation } from '../invocation.js';

export const systemsOf = (invocation: Invocation): Hub => ({ config: invocation.config(), hub: invocation.hub() });

/** A container's user may have no name. */
export function whoAmI(): string {
  try {
    return userInfo().username;
  } catch {
    return '';
  }
}
