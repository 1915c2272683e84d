// What each kind of mirror tells the loader about its source, and how its keys are spelled.
import type { Column, ColumnType, Query, SourceQuery } from '../model.js';
import type { ColumnSettings } from '../schema/shared-keys.js';
import type { StoredField } from './columns.js';

export type Keys = Omit<Query, 'fields'>;

export type Spell = (field: string) => string;

export interface SourcePlan {
  keys: Keys;
  /** Gives each field key as the source must be asked for it. */
  spell: Spell;
  /** More fields that the table must store as they are. */
  stored?: StoredField[];
  /** The type of a column that says nothing of its type, where the field's name shows it. */
  usualType?: (field: string) => ColumnType | undefined;
  /** Tells the fields that are the same on all lines, where the source can. */
  isOnHeader?: (field: string) => boolean;
  /** Unless the config names another. */
  businessDate?: string;
  /** Called once the columns are known. `optionalFields` are those that only optional columns read. */
  query(found: { fields: string[]; optionalFields: string[]; columns: Column[] }): SourceQuery;
}

export type Written = [string, ColumnSettings][];

/** Kingdee ignores the case of field keys. The function returned gives each key as it was first spelled. */
export function createSpeller(): Spell {
  const spellings = new Map<string, string>();
  return (field) => {
    const spelling = spellings.get(field.toLowerCase()) ?? field;
    spellings.set(field.toLowerCase(), spelling);
    return spelling;
  };
}

export function spellKeys(typed: Omit<Keys, 'billNumber'> & { billNumber: string | null }, spell: Spell): Keys {
  return {
    billKey: spell(typed.billKey),
    ...(typed.lineKey && { lineKey: spell(typed.lineKey) }),
    ...(typed.billNumber && { billNumber: spell(typed.billNumber) }),
    changeDates: [...new Set(typed.changeDates.map(spell))],
  };
}
