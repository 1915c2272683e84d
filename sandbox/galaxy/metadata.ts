/** The reply of QueryBusinessInfo. */
import { BASE_DATA } from './base-data.js';
import type { Entry, Field, Form } from './fields.js';
import type { Tenant } from './tenant.js';
import type { Cell } from './values.js';

const MASTER_KEY = 'FMasterId';
const localised = (text: Cell): object[] => [{ Key: 2052, Value: text }];

export function businessInfo(tenant: Tenant, formId: string): object {
  const ResponseStatus = { IsSuccess: true, Errors: [], SuccessEntitys: [], SuccessMessages: [], MsgCode: 0 };
  return { Result: { ResponseStatus, NeedReturnData: description(tenant, formId) } };
}

function description(tenant: Tenant, formId: string): object {
  const name = tenant.listedName(formId);
  if (name !== undefined && !tenant.tables.some(({ form }) => form.id.toLowerCase() === formId.toLowerCase())) {
    return { Id: formId, Name: localised(name), PkFieldName: null, Operations: [], Entrys: [], LinkSet: null };
  }
  const table = tenant.table(formId);
  const has = (key: string): boolean => !tenant.lacks(table, key);
  const data = table.form.described ?? describeForm(table.form, has);
  const shown = (fields: { Key: string }[]) =>
    fields
      .filter(({ Key }) => has(Key))
      .map((field) => ({ ...field, Key: table.otherKeys.get(field.Key.toLowerCase()) ?? field.Key }));
  return { ...data, Entrys: data.Entrys.map((entity) => ({ ...entity, Fields: shown(entity.Fields) })) };
}

function describeForm(form: Form, has: (key: string) => boolean) {
  const head = {
    Key: 'FBillHead',
    Name: localised('单据头'),
    EntityType: 'HeadEntity',
    ParentKey: null,
    EntryPkFieldName: form.billKey || null,
    TableName: form.table,
    // The master id is named outside the fields, as the primary key is.
    Fields: form.header.filter(({ key }) => key !== MASTER_KEY).map((field) => describe(field, 'FBillHead', has)),
  };
  const entity = ({ key, label = '明细信息', table, idKey, seqKey, fields }: Entry, parent?: Entry) => ({
    Key: key,
    Name: localised(label),
    EntityType: parent ? 'SubEntryEntity' : 'EntryEntity',
    ParentKey: parent?.key ?? null,
    EntryPkFieldName: idKey,
    SeqFieldKey: seqKey ?? null,
    TableName: table,
    Fields: fields.map((field) => describe(field, key, has)),
  });
  const entries = form.entries.flatMap((entry) => [
    entity(entry),
    ...(entry.subEntries ?? []).filter(({ link }) => !link).map((subEntry) => entity(subEntry, entry)),
  ]);
  const links = form.entries.flatMap(({ key: ParentEntityKey, measure = 'FQty', subEntries = [] }) =>
    subEntries
      .filter(({ link }) => link)
      .map(({ key, table, link }) => ({
        ParentEntityKey,
        SrcBillTypeKey: link?.typeKey ?? null,
        SrcBillNoKey: link?.numberKey ?? null,
        Key: key,
        TableName: table,
        WriteBackFieldKeys: [measure],
      })),
  );
  return {
    Id: form.id,
    Name: localised(form.name),
    PkFieldName: form.billKey || null,
    MasterPKFieldName: form.header.some(({ key }) => key === MASTER_KEY) ? MASTER_KEY : null,
    PkFieldType: `System.${form.textKey ? 'String' : 'Int64'}, mscorlib, Version=4.0.0.0, Culture=neutral`,
    Operations: ['Save', 'Submit', 'Audit', 'UnAudit', 'Delete'].map((name) => ({ OperationNumber: name })),
    Entrys: [head, ...entries],
    LinkSet: { IsNeedLinkTable: links.length > 0, LinkEntitys: links.length > 0 ? links : null },
  };
}

function describe(field: Field, entity: string, has: (key: string) => boolean) {
  const { key, label, sqlType, element, base, captions, dimensions } = field;
  const FlexFields = Object.entries(dimensions ?? {})
    .filter(([name]) => has(`${key}.${name}`))
    .map(([name, dimension]) => ({
      Key: `${key.toUpperCase()}__${name}`,
      FieldName: name,
      Name: localised(dimension.label),
      LookUpObjectFormId: BASE_DATA[dimension.base].formId,
    }));
  return {
    Key: key,
    Name: localised(label),
    FieldName: key.toUpperCase(),
    PropertyName: key.replace(/^F(?!_)/, ''),
    FieldType: sqlType,
    ElementType: element,
    EntityKey: entity,
    MustInput: base === 'org' || base === 'material' ? 1 : 0,
    LookUpObjectFormId: base ? BASE_DATA[base].formId : null,
    Extends: captions
      ? Object.entries(captions).map(([Value, Caption], index) => ({ Value, Caption, Seq: index + 1, Invalid: false }))
      : null,
    ...(dimensions && { FlexFields }),
  };
}
