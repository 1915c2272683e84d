// The Galaxy simulator, called over HTTP with none of kdflow's own code.
import { onTestFinished } from 'vitest';
import { startGalaxy, type GalaxyOptions } from '../../sandbox/galaxy/index.js';

export async function start(options: GalaxyOptions) {
  const galaxy = await startGalaxy(options);
  onTestFinished(galaxy.stop);
  const post = async (service: string, parameters: unknown[], headers = {}) => {
    const url = `${galaxy.url}/Kingdee.BOS.WebApi.ServicesStub.${service}.common.kdsvc`;
    return (await fetch(url, { method: 'POST', headers, body: JSON.stringify({ parameters }) })).json();
  };
  const { acctId, username, password } = galaxy.credentials;
  const session = {};
  async function logIn() {
    const reply = await post('AuthService.ValidateUser', [acctId, username, password, 2052]);
    session['kdservice-sessionid'] = reply.KDSVCSessionId;
  }
  await logIn();
  const call = (operation, request) => post(`DynamicFormService.${operation}`, [JSON.stringify(request)], session);
  const query = (FormId, FieldKeys, more = {}) => call('ExecuteBillQuery', { FormId, FieldKeys, ...more });
  const refusal = async (form, keys) => (await query(form, keys, { Limit: 1 }))[0]?.[0]?.Result?.ResponseStatus.MsgCode;
  const metadata = async (FormId) => (await call('QueryBusinessInfo', { FormId })).Result.NeedReturnData;
  const report = async (id, FieldKeys, Model) => {
    const request = JSON.stringify({ FieldKeys, Model, Limit: 10_000 });
    return (await post('DynamicFormService.GetSysReportData', [id, request], session)).Result.Rows ?? [];
  };
  return { galaxy, logIn, query, refusal, metadata, report };
}
