// Where Temporal is.
import { Connection } from '@temporalio/client';
import { Fault } from '../activities/runtime/fault.js';
import { withoutSecrets } from '../activities/runtime/secrets.js';
import type { Config } from '../strategies/model.js';
import { readTemporalSettings, unusableSettings, type TemporalSettings } from './temporal-settings.js';

const ANSWER_TIME = 15_000;
/** gRPC's status codes. */
const NOT_FOUND = 5;
const REFUSED = [7, 16];

/**
 * The settings and the namespace's id, once one call has reached it. The SDK's own way of connecting would hide the
 * cause behind its retries, and would not notice a missing namespace.
 */
export async function reachTemporal(config: Config): Promise<TemporalSettings & { id: string }> {
  const settings = readTemporalSettings(config.temporal);
  let probe: Connection;
  try {
    probe = Connection.lazy({ ...settings.connection, interceptors: [] });
  } catch (error) {
    throw unusableSettings((error as Error).message);
  }
  try {
    const { namespaceInfo } = await probe.withDeadline(Date.now() + ANSWER_TIME, () =>
      probe.workflowService.describeNamespace({ namespace: settings.namespace }),
    );
    return { ...settings, id: namespaceInfo!.id! };
  } catch (error) {
    throw temporalFault(settings, error);
  } finally {
    await probe.close();
  }
}

export function temporalFault({ namespace, connection, isNamed }: TemporalSettings, error: unknown): Fault {
  const { code = 0, message, details = message } = error as Error & { code?: number; details?: string };
  const cause = withoutSecrets(details, [connection.apiKey ?? '', ...Object.values(connection.metadata)])
    .replace(/^No connection established\. Last error: |\.?\s*Resolution note:\s*$/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  const server = `Temporal at ${connection.address}`;
  if (code === NOT_FOUND) {
    const fix = 'Create it, or correct temporal.namespace or TEMPORAL_NAMESPACE.';
    return new Fault('Config', `${server} has no namespace "${namespace}". ${fix}`);
  }
  if (REFUSED.includes(code)) {
    const fix = 'Check its name, and TEMPORAL_API_KEY or the client certificate.';
    return new Fault('Credentials', `${server} refused access to the namespace "${namespace}" (${cause}). ${fix}`);
  }
  const tls = connection.tls ? 'TLS is on: check the TEMPORAL_TLS_* variables too.' : 'TLS is off.';
  const fix = isNamed ? `Start it, or set temporal.address. ${tls}` : 'Run kdflow start, or set temporal.address.';
  return new Fault('Unavailable', `${server} did not answer (${cause}). ${fix}`);
}
