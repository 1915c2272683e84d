// Fits one built-in to a tenant: the keys that it lacks, the fields that have their labels, and what is masked.
import type { BuiltIn } from '../../../strategies/built-ins.js';
import type { Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { readAll } from '../../runtime/findings.js';
import { ignoring } from '../../sources/faults.js';
import { isCustom } from '../../sources/galaxy/check/form.js';
import { labelOfKey, otherIds, ownKeyOf, withSameLabel } from '../../sources/galaxy/check/same-label.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { isRefusal, refusedAmong } from '../../sources/galaxy/diagnose.js';
import { fieldBehind, type FormMetadata } from '../../sources/galaxy/metadata.js';
import { adapterOf, fieldKindsOf } from '../../sources/index.js';
import { isAsterisks } from '../../sources/masks.js';
import type { Systems } from '../../systems.js';
import { readSample } from '../../targets/mysql/preview.js';

export interface LackedKey {
  key: string;
  label: string;
  /** The tenant's field with that label and type, and whether the config reads it in the key's place. */
  found?: string;
  isTaken?: boolean;
}

export interface Fit {
  builtIn: string;
  form: string;
  title: string;
  /** Why it cannot be read. Empty if it can. */
  problems: string[];
  isEmpty?: boolean;
  lacked: LackedKey[];
  /** The fields that Kingdee does not give under any key, and those that it masks. */
  absent: string[];
  masked: string[];
  /** The form's extension fields and flex fields. */
  custom: { key: string; label: string; isRead: boolean }[];
}

/** Loads the built-in with these as its `tenantKeys`. */
export type WithKeys = (tenantKeys: Record<string, string>) => Mirror;

const SAMPLED_ROWS = 20;

export const unfitted = ({ name, form = '', title }: BuiltIn, problems: string[]): Fit => ({
  ...{ builtIn: name, form, title, problems },
  ...{ lacked: [], absent: [], masked: [], custom: [] },
});

export const tenantKeysOf = ({ lacked }: Pick<Fit, 'lacked'>): Record<string, string> =>
  Object.fromEntries(lacked.flatMap(({ key, found, isTaken }) => (found && isTaken ? [[key, found]] : [])));

/** A form's own ids are certain. Two fields may share a label, so one that matches is taken only with `takeMatches`. */
export async function fitBuiltIn(
  systems: Systems,
  builtIn: BuiltIn,
  withKeys: WithKeys,
  takeMatches = false,
): Promise<Fit> {
  const usual = withKeys({});
  const client = systems.galaxy(usual.from);
  const { type, billKey, lineKey } = usual.source;
  const isForm = type !== 'report';
  const metadata = isForm ? await client.metadata(builtIn.form!).catch(ignoring(isRefusal)) : undefined;
  const matches = metadata ? await findMatches(client, metadata, usual) : {};
  const tenantKeys = Object.fromEntries(
    Object.entries(matches).filter(([key]) => takeMatches || key === billKey || key === lineKey),
  );
  const mirror = withKeys(tenantKeys);

  const { problems, result } = await readAll(adapterOf(systems, mirror, 0).check(mirror));
  const { readable, absentFields: absent } = result;

  // A reference that is missing takes its code and its name along.
  const isWhole = (own: string): boolean =>
    mirror.source.fields.every((field) => ownKeyOf(field) !== own || absent.includes(field));
  const missing = new Set(absent.map((field) => (isWhole(ownKeyOf(field)) ? ownKeyOf(field) : field)));
  const lacked = [...new Set([...Object.keys(matches), ...missing])].map((key): LackedKey => {
    const found = matches[key];
    return { key, label: labelOfKey(usual, key), ...(found && { found, isTaken: key in tenantKeys }) };
  });
  const read = [...mirror.source.fields, ...Object.values(tenantKeys)];
  const custom = (metadata?.fields ?? []).filter(isCustom).map(({ key, label }) => {
    return { key, label, isRead: read.some((field) => sameName(fieldBehind(metadata!, field)?.key ?? '', key)) };
  });
  const fit = { ...unfitted(builtIn, problems), lacked, absent, custom };
  if (!readable || problems.length > 0) return fit;
  // A report's first rows may take a search through all its periods.
  return isForm ? { ...fit, ...(await lookAtRows(systems, mirror, absent)) } : fit;
}

/** Only where Kingdee refuses the usual key, takes the other, and no two keys would get the same one. */
async function findMatches(client: GalaxyClient, metadata: FormMetadata, mirror: Mirror) {
  const byLabel = [...new Set(mirror.source.fields.map(ownKeyOf))].flatMap((own) => {
    const field = withSameLabel(metadata, mirror, own);
    return field ? [[own, field.key] as const] : [];
  });
  const pairs = [...new Map([...byLabel, ...Object.entries(otherIds(metadata, mirror))])];
  const found: Record<string, string> = {};
  for (const [usual, own] of pairs) {
    if (!/^[A-Za-z_]\w*$/.test(own) || pairs.filter(([, other]) => other === own).length > 1) continue;
    if (String(await refusedAmong(client, metadata.form, [usual, own])) === usual) found[usual] = own;
  }
  return found;
}

async function lookAtRows(systems: Systems, mirror: Mirror, absentFields: string[]): Promise<Partial<Fit>> {
  const { pages, rows } = await readSample(systems, mirror, { rows: SAMPLED_ROWS, absentFields });
  const { text } = fieldKindsOf(mirror, 0);
  const masked = pages.flatMap(({ fields, bills }) =>
    bills.flatMap(({ lines, masked = [] }) => [
      ...masked,
      ...fields.filter((field, at) => !text.includes(field) && lines.some((line) => isAsterisks(line[at]))),
    ]),
  );
  return { isEmpty: rows === 0, masked: [...new Set(masked)] };
}
