import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { checkKeys } from '../../activities/sources/galaxy/check/columns.js';
import { draftStrategy } from '../../activities/admin/check/draft.js';
import { adviceOn } from '../../activities/sources/galaxy/check/field-keys.js';
import { faultOf, galaxyAndClient } from './kingdee-support.js';

const field = (Key: string, FieldType: number, ElementType: number, LookUpObjectFormId: string | null = null) => ({
  ...{ Key, FieldType, ElementType, LookUpObjectFormId },
  Name: [{ Key: 2052, Value: '字段' }],
});
const entity = (Key: string, EntityType: string, EntryPkFieldName: string, Fields: object[], SeqFieldKey?: string) => ({
  ...{ Key, EntityType, EntryPkFieldName, Fields, SeqFieldKey },
  Name: [{ Key: 2052, Value: '实体' }],
});
const reply = (NeedReturnData: object) => ({ Result: { NeedReturnData: { PkFieldName: 'FID', ...NeedReturnData } } });

const drivers = reply({
  Id: 'DEMO_Driver',
  MasterPKFieldName: 'FMasterId',
  Entrys: [
    entity('FBillHead', 'HeadEntity', 'FID', [
      field('FNumber', 231, 1),
      field('FDocumentStatus', 167, 40),
      field('FModifyDate', 61, 28),
      field('FAuditDate', 61, 4),
      field('FRegion', 231, 30, 'BOS_ASSISTANTDATA_SELECT'),
      field('FFleets', 167, 24, 'DEMO_Fleet'),
    ]),
    entity('FCard', 'SubHeadEntity', 'FCardId', [field('FCardNo', 231, 1)]),
    entity('FLicences', 'EntryEntity', 'FLicenceId', [field('FClass', 167, 9)]),
    entity('FTrucks', 'EntryEntity', 'FEntryID', [field('FTruckId', 127, 13, 'DEMO_Truck')], 'FEntrySeq'),
  ],
});
const trips = reply({
  Id: 'DEMO_Trip',
  Entrys: [
    entity('FBillHead', 'HeadEntity', 'FID', [
      field('FBillNo', 231, 12),
      field('FDate', 61, 4),
      field('FModifyDate', 61, 28),
      field('FCLOSEDATE', 61, 4),
      field('FPurpose', 231, 6),
    ]),
    entity('FEntity', 'EntryEntity', 'FEntryID', [field('FCost', 106, 21), field('FCancelDate', 61, 4)], 'FSEQ'),
  ],
  LinkSet: { LinkEntitys: [{ Key: 'FEntity_Link', ParentEntityKey: 'FEntity' }] },
});

async function setUp(form: string) {
  const { galaxy, client } = await galaxyAndClient({ forms: [drivers, trips], data: { [form]: { bills: 10 } } });
  const metadata = await client.metadata(form);
  async function draft(entry?: string) {
    const text = await draftStrategy(client, metadata, entry);
    return { text, ...Object.values<object>(parse(text))[0] };
  }
  return { galaxy, client, metadata, draft, types: Object.fromEntries(metadata.fields.map((f) => [f.key, f.type])) };
}

test('base data is drafted as one row for each record, with its master id and auxiliary names', async () => {
  const { metadata, types, draft } = await setUp('DEMO_Driver');
  expect(types).toMatchObject({ FMasterId: 'id', FAuditDate: 'datetime', FTrucks_FEntrySeq: 'integer' });
  const { text, lineKey, billNumber, changeDates, columns } = await draft();
  expect([lineKey, billNumber, changeDates]).toEqual([undefined, 'FNumber', ['FModifyDate', 'FAuditDate']]);
  expect(Object.keys(columns)).toEqual(
    'FID FMasterId FNumber FDocumentStatus FModifyDate FAuditDate FRegion_FNumber FRegion_FDataValue FCardNo'.split(
      ' ',
    ),
  );
  expect(text).toMatch(/will not query them: FFleets\.FNumber.*add --entry: FLicences .*, FTrucks/s);
  expect(await draft('FLicences')).toMatchObject({
    lineKey: 'FLicences_FLicenceId',
    columns: { FClass: { from: 'FClass', label: '字段' } },
  });
  expect(adviceOn(metadata, 'FRegion.FName')).toContain('FRegion.FDataValue');
});

test("a bill is drafted with long text, its header's stamps as change dates, and its links left to choose", async () => {
  const { metadata, types, draft } = await setUp('DEMO_Trip');
  expect(types).toMatchObject({ FEntity_FSeq: 'integer', FEntity_Link_FSBillId: 'id', FEntity_Link_FSId: 'id' });
  const { text, changeDates, columns } = await draft();
  expect(changeDates).toEqual(['FModifyDate', 'FCLOSEDATE']);
  expect(columns).toMatchObject({ FPurpose: { type: 'longtext' }, FDate: { type: 'datetime' } });
  expect(text).toContain('add --entry: FEntity_Link (关联关系表)');
  expect(columns).not.toHaveProperty('FEntity_Link_FSId');
  expect(text).not.toContain('One MySQL row');

  const source = { billKey: 'FID', lineKey: 'FEntity_FEntryID' };
  expect(checkKeys(metadata, { source }, ['FID', 'FEntity_FEntryID', 'FEntity_Link_FSId'])).toEqual([
    { level: 'notice', message: expect.stringContaining('several source lines') },
  ]);
});

test('a simulated form keeps the lines of its entries apart, and can be changed', async () => {
  const form = 'DEMO_Driver';
  const { galaxy, client } = await setUp(form);
  const lines = [{ FClass: 'A2' }, { 'FTruckId.FNumber': 'T-1' }, { 'FTruckId.FNumber': 'T-2' }];
  const { id } = galaxy.form(form).create({ lines });
  galaxy.form(form).audit(id, '2026-03-01T08:09:10');
  const ask = async (...fields: string[]) =>
    (await client.query({ form, fields, conditions: [`FID = ${id}`], orderBy: fields, limit: 10 })).rows;
  expect(await ask('FClass', 'FAuditDate')).toEqual([['A2', '2026-03-01T08:09:10']]);
  expect(await ask('FTrucks_FEntrySeq', 'FTruckId.FNumber')).toEqual([
    ['1', 'T-1'],
    ['2', 'T-2'],
  ]);
  expect((await faultOf(ask('FClass', 'FTruckId'))).kind).toBe('BadQuery');
});
