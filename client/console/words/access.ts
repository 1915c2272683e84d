// The words for logging in, and for a request that is refused.

export const refusals = {
  unknownHost: {
    en: 'The console does not answer to this host name. To use it, set console.url in the config.',
    zh: '控制台不接受通过这个主机名访问。如需使用，请在配置中设置 console.url。',
  },
  proxyNeedsLogins: {
    en: 'Behind a proxy the console needs logins. Add console.users to the config.',
    zh: '通过代理访问控制台必须登录。请在配置中添加 console.users。',
  },
  cleartext: {
    en: "Your password would cross the network in clear text. Open the console's https:// address. If this is it, name the proxy in console.proxies, and have it send X-Forwarded-For.",
    zh: '这样登录，密码会以明文在网络中传输。请打开控制台的 https:// 地址。如果当前就是该地址，请在 console.proxies 中写明代理的地址，并让代理发送 X-Forwarded-For。',
  },
  otherSite: {
    en: "This request did not come from the console's own pages. Behind a proxy, set console.url in the config.",
    zh: '该请求不是从控制台自己的页面发出的，已被拒绝。如果使用了代理，请在配置中设置 console.url。',
  },
  mayOnlyLook: { en: 'Your login may look, but not act.', zh: '您的账号只能查看，不能操作。' },
  notFound: { en: 'There is no such page.', zh: '没有这个页面。' },
  noneTicked: { en: 'Go back, and tick one or more bills first.', zh: '请返回上一页，先勾选单据。' },
  badRequest: { en: 'The request is not valid. Nothing was changed.', zh: '请求的内容有误，没有改动任何数据。' },
  tooManyTraces: {
    en: 'Each look at a bill calls Kingdee, and there have been many. Wait a minute.',
    zh: '每次查看单据都会调用金蝶，刚才查询过于频繁，请一分钟后再试。',
  },
  unexpected: {
    en: "The console met an error that it does not expect. Have an engineer read the console's log.",
    zh: '控制台遇到了意外的程序错误，请工程师查看控制台的日志。',
  },
  cannotShow: { en: 'This page cannot be shown', zh: '无法显示此页面' },
  notDone: { en: 'Nothing was done', zh: '操作未执行' },
};

export const login = {
  title: { en: 'Log in', zh: '登录' },
  name: { en: 'Name', zh: '用户名' },
  password: { en: 'Password', zh: '密码' },
  wrong: { en: 'The name or the password is wrong.', zh: '用户名或密码错误。' },
  tooMany: { en: 'Too many wrong passwords. Try again in a few minutes.', zh: '密码错误次数过多，请几分钟后再试。' },
};
