// Searches the forms of a tenant, which Galaxy lists in a form of their own.
import { ignoring } from '../faults.js';
import type { GalaxyClient } from './client.js';
import { isRefusal } from './diagnose.js';
import { isLike } from './filter.js';
import { readRecords } from './records.js';

export interface ListedForm {
  form: string;
  name: string;
  /** `other` is a dialog, a list or the like, or an extension of another form. */
  kind: 'bill' | 'base data' | 'report' | 'other' | 'unknown';
  /** The part of the ERP, which tells apart forms of one name. */
  module: string;
}

const KINDS: Record<string, ListedForm['kind']> = { 100: 'bill', 400: 'base data', 900: 'report' };
const GUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;

export const hasEveryWord = (words: string[], ...texts: string[]): boolean =>
  words.every((word) => texts.some((text) => text.toLowerCase().includes(word.toLowerCase())));

/** Those with every word in their id or their name. Undefined if the tenant lists none at all. */
export async function searchForms(client: GalaxyClient, words: string[]): Promise<ListedForm[] | undefined> {
  const list = (conditions: string[]) =>
    readAll(client, 'BOS_ObjectType', ['FModelTypeId', 'FSubSystemId'], conditions);
  // The whole list takes tens of seconds, so the server is asked to search first. It may refuse, or find nothing where
  // there is something. Only Chinese words are sent, since its database may or may not ignore letter case.
  const likes = words.filter((word) => /^\p{Script=Han}+$/u.test(word)).map((word) => isLike('FName', `%${word}%`));
  const narrowed = likes.length > 0 ? await list(likes).catch(ignoring(isRefusal)) : [];
  const all = narrowed?.length ? narrowed : await list([]);
  if (all.length === 0) return undefined;

  const found = all.filter(({ FID = '', FName = '' }) => hasEveryWord(words, FID, FName));
  const modules = found.length > 0 ? await readAll(client, 'BOS_SubSystem', []).catch(ignoring(isRefusal)) : [];
  const moduleNames = new Map(modules?.map(({ FID, FName }) => [FID, FName]));
  return found.map(({ FID: form = '', FName: name = '', FModelTypeId: model, FSubSystemId: module }) => ({
    ...{ form, name },
    kind: GUID.test(form) ? 'other' : model === undefined ? 'unknown' : (KINDS[model] ?? 'other'),
    module: moduleNames.get(module) ?? '',
  }));
}

const readAll = (client: GalaxyClient, form: string, optionalFields: string[], conditions?: string[]) =>
  readRecords(client, { form, key: 'FID', numericKey: false, fields: ['FName'], optionalFields, conditions });
