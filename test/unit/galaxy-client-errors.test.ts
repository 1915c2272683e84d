import { expect, test } from 'vitest';
import { readAnswer, readLogin } from '../../activities/sources/galaxy/errors.js';
import { faultOf, galaxyConnection } from './kingdee-support.js';

const connection = galaxyConnection();
const bare = (MsgCode: number, Message: string, IsSuccess: unknown = false) => ({
  Result: { ResponseStatus: { ErrorCode: 500, IsSuccess, Errors: [{ Message }], MsgCode } },
});
const nested = (code: number, message: string) => [[bare(code, message)]];
const reply = (body: unknown, status = 200, headers = {}) => ({
  status,
  headers,
  body: Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
});
const faultIn = (answer: ReturnType<typeof reply>, read = readAnswer) =>
  faultOf((async () => read(connection, answer))());

test.each([
  ['a lost session', reply(nested(1, '会话信息已丢失，请重新登录')), 'Unavailable'],
  ['no permission', reply(nested(2, '您没有组织机构的查看权限')), 'Credentials'],
  ['an unknown form', reply(bare(4, '标识为“X”的业务对象不存在，或者被删除。')), 'BadQuery'],
  ['a bad filter', reply(nested(4, 'GetRealExpress error')), 'BadQuery'],
  ['a label used as a key', reply(nested(4, '当前查询串无法解析--数量')), 'BadQuery'],
  ['a time-out in the database', reply(nested(4, 'Execution Timeout Expired')), 'Unavailable'],
  ['a database failure', reply(nested(6, '数据库执行异常')), 'Unavailable'],
  ['a missing table', reply(nested(6, "对象名 'T_X' 无效。")), 'BadQuery'],
  ['an unknown key behind a reference', reply(nested(4, '引用字段Title不存在')), 'BadQuery'],
  ['no licence', reply(nested(7, '许可')), 'Credentials'],
  ['an unknown field, with IsSuccess as text', reply(bare(9, '元数据中标识为FNope的字段不存在', 'false')), 'BadQuery'],
  ['a user off the allow-list', reply(nested(11, '当前用户未指定允许调用WebAPI接口')), 'Credentials'],
  ['an administrator', reply(nested(15, '')), 'Credentials'],
  ['a rate limit under another code', reply(nested(0, '系统对WebAPI接口调用进行了限流')), 'RateLimited'],
  ['an unhandled exception', reply('response_error:发生时间：\t2025\r\n错误信息：\t未将对象引用'), 'Unavailable'],
  ['an unknown form as plain text', reply('response_error:标识为“X”的业务对象不存在'), 'BadQuery'],
  ['the gateway refusing the app', reply({ errcode: 4002, description: 'Unauthorized' }, 519), 'Credentials'],
  ['the gateway refusing a timestamp', reply({ errcode: 4006 }, 519), 'Unavailable'],
  ['the gateway not knowing the API', reply({ errcode: 5001 }, 519), 'Config'],
  ['a wrong account id', reply('Fail to verify thirty passport', 500), 'Unavailable'],
  ['a proxy’s page', reply('<html>502</html>', 502), 'Unavailable'],
  ['a maintenance page', reply('<html>back soon</html>'), 'Unavailable'],
  ['half a reply', reply('[[1,"a"],[2,'), 'Unavailable'],
  ['no reply at all', reply(''), 'Unavailable'],
  ['a wrong path', reply('', 404), 'Config'],
])('%s is classed, and names the connection', async (_, answer, kind) => {
  expect(await faultIn(answer)).toMatchObject({ kind, message: expect.stringContaining('"erp"') });
});

test.each([
  [{ LoginResultType: 0, Message: '用户名或密码错误' }, 'Credentials'],
  [{ LoginResultType: -1, Message: '当前尝试登录的数据中心无法获取到' }, 'Unavailable'],
  [{ LoginResultType: -1, Message: '没有指定数据中心。' }, 'Unavailable'],
  [{ LoginResultType: -1, Message: '连接数据库超时' }, 'Unavailable'],
  [{ LoginResultType: -1, Message: '已限流，请在3秒后重试' }, 'RateLimited'],
  ['response_error:错误信息：用户名或密码错误', 'Credentials'],
  [bare(8, '参数错误'), 'Credentials'],
  [bare(6, '数据库执行异常'), 'Unavailable'],
  [{ hello: 'proxy' }, 'Unavailable'],
])('the login reply %j is %s', async (body, kind) => {
  expect((await faultIn(reply(body), readLogin)).kind).toBe(kind);
});

test.each([1, -5])('login result %i is a success, whatever notice it carries', (LoginResultType) => {
  const body = { LoginResultType, Message: '许可即将到期', KDSVCSessionId: 's' };
  expect(readLogin(connection, reply(body))).toMatchObject({ KDSVCSessionId: 's' });
});

test('a rate limit carries the wait that was asked for', async () => {
  expect((await faultIn(reply(nested(14, '限流，请在3秒后重试。')))).retryAfter).toBe(3000);
  expect((await faultIn(reply('', 429, { 'retry-after': '7' }))).retryAfter).toBe(7000);
});

test('a row that reads like an error is a row', () => {
  expect(readAnswer(connection, reply([['会话信息已丢失，请重新登录']]))).toEqual([['会话信息已丢失，请重新登录']]);
});

test.each([
  '值“王伟”无法转换为整数',
  '值‘王伟’、【王伟】和「王伟」无效',
  '值“他说“王伟”了王伟”无效',
  '值“a”和“王伟',
  "值 'a' 和 '王伟\n第二行' 无效",
  'value "王伟" is not valid',
  'The duplicate key value is (王伟, 7).',
])('the value in %j is not repeated', async (words) => {
  const { message } = await faultIn(reply(nested(6, words)));
  expect(message).toMatch(/(值|value).*…/);
  expect(message).not.toContain('王伟');
});

test.each([
  ['客户深圳市宏达电子有限公司的信用额度不足，差额12,345.67元', '客户…的信用额度不足，…'],
  ['字段“FCustId.FName”的值“FOXCONN”不合法', '字段“FCustId.FName”的值“…”不合法'],
  ['[F_ABC_Text] FSTOCKORGID FH0001 john_doe@example.com 13800138000', '[F_ABC_Text] FSTOCKORGID …'],
  ["对象名 'FormGroup_L' 无效。", "对象名 'FormGroup_L' 无效。"],
  ['标识为“PUR_PriceList”的业务对象不存在，或者被删除。', '标识为“PUR_PriceList”的业务对象不存在，或者被删除。'],
  ['未将对象引用设置到对象的实例。', '未将对象引用设置到对象的实例。'],
  ['Acme Trading Ltd owes 99.50: FNOTE is too long', '…: FNOTE is too long'],
])('of %j, the keys are kept and the values dropped', async (words, kept) => {
  const { message } = await faultIn({ ...reply(nested(4, words)), asked: { FieldKeys: 'FID,FNote' } });
  expect(message).toContain(`"${kept}"`);
});

test('a message repeats no secret, quoted value, stack trace, terminal code or half a reply', async () => {
  const words = `\u001bc${connection.appSecret} 在将值 'O'Hara' 转换成 int 时失败\n at Kingdee.BOS`;
  const { message } = await faultIn(reply(nested(6, words)));
  expect(message).toContain('转换成 int 时失败');
  for (const leak of [connection.appSecret, 'Hara', 'Kingdee.BOS', '\u001b']) expect(message).not.toContain(leak);
  expect((await faultIn(reply('[["salary",'))).message).not.toContain('salary');
});

test('a refused login repeats no secret', async () => {
  const refused = reply({ LoginResultType: 0, Message: `应用密钥 ${connection.appSecret} 不正确` });
  const { message } = await faultIn(refused, readLogin);
  expect(message).toContain('应用密钥 *** 不正确');
});
