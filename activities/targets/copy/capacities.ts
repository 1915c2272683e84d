// What the columns of other databases hold, where MySQL has nothing like them.
import type { Capacity } from '../mysql/table-shape.js';

export const FLAG: Capacity = { family: 'number', wholeDigits: 1, scale: 0, min: 0n, max: 1n };

/** As wide as LONGTEXT. No value from the hub is too long for it, since MySQL sends at most a gigabyte. */
export const UNLIMITED_TEXT: Capacity = {
  family: 'text',
  characters: 2 ** 32 - 1,
  bytes: 2 ** 32 - 1,
  keepsTrailingSpaces: true,
};
