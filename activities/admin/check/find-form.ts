// Finds a form by words of its name or its id.
import { builtInOf, builtIns } from '../../../strategies/built-ins.js';
import { sameName } from '../../../strategies/problems.js';
import { listed, oneLine } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { isRefusal } from '../../sources/galaxy/diagnose.js';
import { hasEveryWord, searchForms, type ListedForm } from '../../sources/galaxy/form-list.js';
import type { FormMetadata } from '../../sources/galaxy/metadata.js';

export interface FoundForm extends ListedForm {
  builtIn?: string;
}

export interface Search {
  forms: FoundForm[];
  /** Why only the forms of the built-ins were searched. */
  unlisted?: string;
}

const FORM_ID = /^[\w.-]+$/;
const TO_SEARCH = 'To search by name: kdflow forms WORDS';
const FORMS_NAMED = 8;
const KINDS_IN_ORDER: ListedForm['kind'][] = ['bill', 'base data', 'unknown', 'report', 'other'];

/** The likeliest come first: an exact name, then those with a built-in, then bills. */
export async function findForms(client: GalaxyClient, typed: string): Promise<Search> {
  const words = typed.split(/\s+/).filter(Boolean);
  const answer = await orFault(searchForms(client, words), isRefusal);
  if (!Array.isArray(answer)) {
    const forms = builtIns().flatMap(({ form, title, name }): FoundForm[] =>
      form && hasEveryWord(words, form, title)
        ? [{ form, name: title, kind: 'unknown', module: '', builtIn: name }]
        : [],
    );
    const cause = answer?.message ?? 'It gave no rows, as it does without a permission.';
    return {
      forms,
      unlisted: `Kingdee does not list its forms (BOS_ObjectType), so only those of the built-ins were searched. ${cause}`,
    };
  }
  const rank = ({ form, name, kind, builtIn }: FoundForm): number =>
    ([form, name].some((text) => sameName(text, words.join(' '))) ? 0 : 100) +
    (builtIn ? 0 : 10) +
    KINDS_IN_ORDER.indexOf(kind);
  const forms = answer.map((found) => ({ ...found, builtIn: builtInOf(found.form)?.name }));
  return { forms: forms.sort((a, b) => rank(a) - rank(b)) };
}

/** `typed` is a form's id or name, or the name of a built-in. */
export async function describeForm(client: GalaxyClient, typed: string): Promise<FormMetadata> {
  const given = typed.trim().replace(/\s+/g, ' ');
  const id = builtIns().find(({ name }) => name === given)?.form ?? given;
  const described = FORM_ID.test(id) ? await describe(client, id) : undefined;
  if (described && !(described instanceof Fault)) return described;
  // A search is slow, and no name has an underscore.
  if (described && id.includes('_')) throw new Fault('BadQuery', `${described.message} ${TO_SEARCH}`);

  const { forms, unlisted } = await findForms(client, given);
  const readable = forms.filter(({ kind, form }) => kind !== 'other' && FORM_ID.test(form) && !sameName(form, id));
  const named = readable.filter(({ name }) => sameName(name, given));
  if (named.length === 1) {
    const found = await describe(client, named[0]!.form);
    if (found instanceof Fault) throw found;
    return found;
  }
  const choices = (among: FoundForm[]): string =>
    listed(
      among
        .slice(0, FORMS_NAMED)
        .map(
          ({ form, name, module, kind }) =>
            `${form} (${oneLine([name, module, kind === 'unknown' ? '' : kind].filter(Boolean).join(', '))})`,
        ),
      among.length,
    );
  if (named.length > 1) {
    throw new Fault('BadRequest', `Several forms are named ${oneLine(given)}. Give the id of one: ${choices(named)}.`);
  }
  const advice = readable.length > 0 ? `These come close: ${choices(readable)}.` : (unlisted ?? TO_SEARCH);
  if (described) throw new Fault('BadQuery', `${described.message} ${advice}`);
  throw new Fault('BadRequest', `No form is named ${oneLine(given)}. ${advice}`);
}

/** A Fault if Kingdee does not know the id. */
async function describe(client: GalaxyClient, form: string): Promise<FormMetadata | Fault> {
  const answer = await orFault(client.metadata(form), ({ kind }) => kind === 'BadQuery');
  if (answer instanceof Fault)
    return new Fault('BadQuery', `Kingdee does not describe a form ${form}. ${answer.message}`);
  return sameName(answer.form, form) ? answer : { ...answer, form };
}
