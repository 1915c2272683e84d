// The trigger as a part of a worker's process. An `apply` may add it, change it or take it away.
import http from 'node:http';
import https from 'node:https';
import type { Logger } from '@temporalio/common';
import { Fault } from '../../activities/runtime/fault.js';
import type { Config } from '../../strategies/model.js';
import type { Service } from '../../worker/service.js';
import { listenAt, readCertificate } from '../listening.js';
import type { TriggerApp } from './app.js';

/** Longer than a call that is under way goes on with the config before. */
const TIME_TO_FINISH = 5000;

interface Listener {
  server: http.Server;
  close(): void;
}

const placeOf = ({ trigger }: Config): string | undefined => trigger && `${trigger.listen} ${Boolean(trigger.tls)}`;

/** It must start after the worker, whose metrics it shares. */
export async function triggerService(first: Config, logger: Logger): Promise<Service> {
  let config: Config = { ...first, trigger: undefined };
  let answering: TriggerApp | undefined;
  let listener: Listener | undefined;

  /** The workers of one machine share the address: one has it, and another takes it when that one ends. */
  async function listen(wanted: Config): Promise<Listener | undefined> {
    if (!wanted.trigger) return undefined;
    const { listen: address } = wanted.trigger;
    const certificate = readCertificate(wanted, 'trigger');
    const server: http.Server = certificate ? https.createServer(certificate) : http.createServer();
    server.on('request', (request, response) => {
      if (answering) answering.app(request, response);
      else response.destroy();
    });
    const attempt = (): Promise<void> =>
      listenAt(server, address).then((url) => void logger.info('Trigger started', { url }));
    let retrying: NodeJS.Timeout | undefined;
    await attempt().catch(({ code }: NodeJS.ErrnoException) => {
      if (code !== 'EADDRINUSE')
        throw new Fault('Config', `The trigger cannot listen at ${address} (${code}). Correct trigger.listen.`);
      logger.warn("Another process has the trigger's address. This worker takes it when it is free", { address });
      retrying = setInterval(() => server.listening || void attempt().catch(() => undefined), wanted.timing.firstRetry);
    });
    return { server, close: () => (clearInterval(retrying), server.close().closeAllConnections()) };
  }

  async function follow(next: Config): Promise<void> {
    const certificate = readCertificate(next, 'trigger');
    // Most workers need no web server.
    const opened = next.trigger && (await import('./app.js')).openTriggerApp(next, logger);
    if (placeOf(next) !== placeOf(config)) {
      listener?.close();
      listener = await listen(next).catch(async (error: unknown) => {
        await opened?.close();
        listener = await listen(config);
        throw error;
      });
    } else if (listener?.server instanceof https.Server) listener.server.setSecureContext(certificate!);
    const old = answering;
    [config, answering] = [next, opened];
    if (old) setTimeout(() => void old.close(), TIME_TO_FINISH).unref();
  }

  await follow(first);
  return {
    follow,
    async stop() {
      listener?.close();
      await answering?.close();
    },
  };
}
