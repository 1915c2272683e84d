/** The two forms that list a tenant's forms. ../catalogue.ts fills them. */
import { integer, reference, text, type Form } from '../fields.js';

const list = { billKey: 'FID', textKey: true, numberKey: '', numberPrefix: '', entries: [] };

export const OBJECT_TYPES: Form = {
  ...list,
  id: 'BOS_ObjectType',
  name: '业务对象',
  table: 'T_META_OBJECTTYPE',
  header: [text('FName', '名称'), integer('FModelTypeId', '模型类型'), text('FSubSystemId', '子系统')],
};

export const SUBSYSTEMS: Form = {
  ...list,
  id: 'BOS_SubSystem',
  name: '子系统',
  table: 'T_META_SUBSYSTEM',
  header: [text('FName', '名称'), { ...reference('FTopClassId', '领域', 'cloud'), sample: undefined }],
};

export const CATALOGUE: Form[] = [OBJECT_TYPES, SUBSYSTEMS];
