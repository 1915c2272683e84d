// What each kind of mirror tells the loader about its source.
import type { Column, ColumnType, Query, SourceQuery } from '../model.js';
import type { ColumnSettings } from '../schema/shared-keys.js';
import type { StoredField } from './columns.js';

export type Keys = Omit<Query, 'fields'>;

export interface SourcePlan {
  keys: Keys;
  /** Gives each field key as the source must be asked for it. */
  spell: (field: string) => string;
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
