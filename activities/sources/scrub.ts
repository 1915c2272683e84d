// Kingdee's error texts can hold a customer's name or an amount, in quotes or not. So nothing in them is repeated but
// the keys of fields and tables, and words that are known to be no values.

const CHINESE = `
  值 元数据 标识 字段 属性 实体 业务对象 对象名 列名 对象 引用 实例 表单 单据 单据体 单据头 分录 子分录 基础资料 辅助资料 账表 报表 简单
  数据 数据库 数据包 数据中心 数据类型 类型 主键 外键 索引 约束 内码 编码 编号 名称 日期 时间 数量 金额 单价 状态 期间 账簿 科目
  客户 供应商 物料 仓库 库存 部门 员工 币别 汇率 组织 机构 用户 账号 信用 额度 余额 权限 许可 授权 功能 模块 子系统 系统 服务 服务器
  接口 插件 脚本 程序 应用 方法 参数 入参 条件 过滤 排序 查询 查询串 方案 表达式 语句 语法 格式 字符串 字符 数字 整数 数组 字典 集合
  序列 元素 关键字 长度 范围 界限 上限 限制 最大 最小 分页 行数 内存 磁盘 空间 日志 事务 进程 资源 连接 连接池 网络 会话 上下文 信息 版本
  配置 设置 请求 响应 返回 结果 操作 调用 执行 处理 读取 获取 加载 查看 访问 登录 解析 转换 转换成 序列化 计算 算术 溢出 截断 校验 验证
  审核 删除 禁用 启用 发布 订阅 指定 给定 输入 包含 匹配 绑定 支持 允许 拒绝 存在 重复 为空 缺少 丢失 过期 超过 超出 不足 找到 找不到
  失败 错误 出错 异常 无效 有效 非法 合法 正确 未知 内部 发生 出现 导致 引发 目标 超时 死锁 繁忙 维护 升级 锁定 冲突 牺牲品 附近
  重试 重新 稍后 检查 联系 管理员 通过 使用 必须 需要 不能 无法 没有 当前 正在 已经 或者 以下 过多 太多 太大 多个`;
/** Too short to tell from part of a name, unless they stand beside one of the words above. */
const PARTICLES = '的为在中不未已被将到有无是或和与对从时请您该此只能了表列行空可';

const ENGLISH = new Set(
  `a an the is are was were be been has have had not no cannot can could must does do of to in on at by for from with or
  and as than too many more one this that it when while near out into
  access allowed ambiguous api argument arithmetic array bound bounds busy cast character clause collection column
  connection constraint contains conversion convert converting data database date datetime deadlock deadlocked decimal
  denied dictionary disabled divide duplicate element elements empty enabled entity error exceeded exception execute
  execution exist exists expected expired expression failed failure field filter form format found getrealexpress given
  identifier incorrect index input instance int bigint internal invalid key keyword large length limit lock long maximum
  memory method missing multi name null number numeric nvarchar object occurred operation overflow page parameter parse
  part period permission plugin pool present process query range reference request required resource response script
  sequence server service session set size sql statement string supported syntax system table time timed timeout token
  transaction truncated type unable unexpected unknown user valid value varchar victim zero`.split(/\s+/),
);

const WORDS = CHINESE.trim()
  .split(/\s+/)
  .sort((one, other) => other.length - one.length)
  .join('|');
const KNOWN_CHINESE = `[${PARTICLES}]{0,3}(?:${WORDS})(?:${WORDS}|[${PARTICLES}])*`;
const PIECE = new RegExp(`(${KNOWN_CHINESE})|([\\w@]+(?:[.-][\\w@]+)*)|([\\s\\p{P}]+)|.`, 'gsu');

/** FCustId, FSTOCKORGID and F_ABC_Text, but not FOXCONN or FH0001; then tables, forms and exceptions. */
const KEY = [
  /^(\w+_)?F[A-Z]+[a-z]\w*(\.\w+)*$/,
  /^F[A-Z]*(ID|NO|QTY|DATE|NAME|NUMBER|AMOUNT|PRICE|STATUS|TYPE)(\.\w+)*$/,
  /^[FTV]_[A-Za-z]\w*(\.\w+)*$/,
  /^[A-Z]{2,4}_[A-Za-z_]+$/,
  /^[A-Za-z.]+Exception$/,
];
/** What follows these is a key, whatever it looks like. */
const BEFORE_A_KEY = /(标识为|字段|属性|参数|对象名|列名|(column|object) name|field|parameter)[\s\p{P}]*$/iu;
const LONGEST_TEXT = 2000;

/** The first line, with … for whatever may be a value. The names in `asked`, which kdflow sent, are keys too. */
export function withoutValues(text: string, asked = ''): string {
  const sent = new Set(asked.toLowerCase().match(/\b[a-z]\w*/g));
  const [line = ''] = text
    .trim()
    .slice(0, LONGEST_TEXT)
    .split(/[\r\n]/, 1);
  const isKey = (word: string, at: number): boolean =>
    KEY.some((shape) => shape.test(word)) ||
    word.split('.').every((part) => sent.has(part.toLowerCase())) ||
    (/^[a-z][\w.]*$/i.test(word) && BEFORE_A_KEY.test(line.slice(Math.max(at - 20, 0), at)));
  return line
    .replace(PIECE, (piece, chinese?: string, word?: string, between?: string, at?: number) =>
      (chinese ?? between ?? (word && (ENGLISH.has(word.toLowerCase()) || isKey(word, at!)))) ? piece : '…',
    )
    .replace(/…([\s\p{P}]*…)+/gu, '…');
}

const KNOWN_WORD = new RegExp(`${WORDS}|[A-Za-z]+`, 'g');
const MOST_WORDS = 30;

/** Only the words of the lists above, in the text's order. Unlike `withoutValues`, it keeps no key. */
export function knownWordsIn(text: string): string[] {
  const words = text.slice(0, LONGEST_TEXT).toLowerCase().match(KNOWN_WORD) ?? [];
  return words.filter((word) => !/^[a-z]/.test(word) || ENGLISH.has(word)).slice(0, MOST_WORDS);
}
