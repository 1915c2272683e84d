// `tenantKeys`: a tenant may have a field under another key. Only Kingdee hears that key, so that the strategy's views,
// its settings and the business views go on using the usual one.
import { sameName } from '../../../strategies/problems.js';
import type { GalaxyClient } from './client.js';
import type { FormMetadata } from './metadata.js';

/** Quoted text, or the first part of a key. */
const PIECE = /'[^']*'|(?<![\w.])[A-Za-z_]\w*/g;

function translator(pairs: [from: string, to: string][]): (text: string) => string {
  return (text) => text.replace(PIECE, (piece) => pairs.find(([from]) => sameName(from, piece))?.[1] ?? piece);
}

/** The form as if it had the usual keys. */
export function withUsualKeys(metadata: FormMetadata, tenantKeys: Record<string, string>): FormMetadata {
  const pairs = Object.entries(tenantKeys);
  const [toTenant, toUsual] = [translator(pairs), translator(pairs.map(([usual, own]) => [own, usual]))];
  const isReached = (key: string): boolean => sameName(toTenant(toUsual(key)), key);
  return {
    ...metadata,
    primaryKey: toUsual(metadata.primaryKey),
    entities: metadata.entities.map((entity) => ({ ...entity, lineKey: entity.lineKey && toUsual(entity.lineKey) })),
    fields: metadata.fields
      .filter(({ key }) => isReached(key))
      .map((field) => ({ ...field, key: toUsual(field.key), container: field.container && toUsual(field.container) })),
  };
}

/** For the calls about one form. */
export function withTenantKeys(client: GalaxyClient, tenantKeys?: Record<string, string>): GalaxyClient {
  if (!tenantKeys) return client;
  const toTenant = translator(Object.entries(tenantKeys));
  return {
    ...client,
    query({ fields, conditions, orderBy, ...rest }, signal) {
      const keys = { conditions: conditions?.map(toTenant), orderBy: orderBy?.map(toTenant) };
      return client.query({ ...rest, ...keys, fields: fields.map(toTenant) }, signal);
    },
    metadata: async (form, signal) => withUsualKeys(await client.metadata(form, signal), tenantKeys),
    async headerFields(form, fields, signal) {
      const onHeader = await client.headerFields(form, fields.map(toTenant), signal);
      return fields.filter((field) => onHeader.includes(toTenant(field)));
    },
  };
}
