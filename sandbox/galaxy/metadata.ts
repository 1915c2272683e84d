/** The reply of QueryBusinessInfo. */
import { BASE_DATA } from './base-data.js';
import type { Field } from './fields.js';
import type { Table } from './table.js';

const localised = (text: string): object[] => [{ Key: 2052, Value: text }];

export function businessInfo({ form, hidden }: Table): object {
  const described = (fields: Field[], entity: string): object[] =>
    fields.filter((field) => !hidden.has(field.key.toLowerCase())).map((field) => describe(field, entity));
  const { entry } = form;
  const head = {
    Key: 'FBillHead',
    Name: localised('单据头'),
    EntityType: 'HeadEntity',
    ParentKey: null,
    EntryPkFieldName: form.billKey,
    TableName: form.table,
    Fields: described(form.header, 'FBillHead'),
  };
  const lines = entry && {
    Key: entry.key,
    Name: localised('明细信息'),
    EntityType: 'EntryEntity',
    ParentKey: null,
    EntryPkFieldName: 'FEntryID',
    SeqFieldKey: 'FSEQ',
    TableName: entry.table,
    Fields: described(entry.fields, entry.key),
  };
  return {
    Result: {
      ResponseStatus: { IsSuccess: true, Errors: [], SuccessEntitys: [], SuccessMessages: [], MsgCode: 0 },
      NeedReturnData: {
        Id: form.id,
        Name: localised(form.name),
        PkFieldName: form.billKey,
        MasterPKFieldName: entry ? null : 'FMasterId',
        PkFieldType: 'System.Int64, mscorlib, Version=4.0.0.0, Culture=neutral',
        Operations: ['Save', 'Submit', 'Audit', 'UnAudit', 'Delete'].map((name) => ({ OperationNumber: name })),
        Entrys: lines ? [head, lines] : [head],
      },
    },
  };
}

function describe({ key, label, sqlType, element, base, captions }: Field, entity: string): object {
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
  };
}
