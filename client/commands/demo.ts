import { fileURLToPath } from 'node:url';
import { Fault } from '../../activities/runtime/fault.js';
import { loadConfig } from '../../strategies/load/index.js';
import { EXIT, type Invocation } from '../invocation.js';

export async function demoCommand(invocation: Invocation, { once = false }: { once?: boolean }): Promise<void> {
  const { runDemo } = await import('../../sandbox/demo/index.js');
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupted.abort());
  const allEqual = await runDemo({
    once,
    main: fileURLToPath(new URL('../main.js', import.meta.url)),
    readConfig(file) {
      const strategies = Object.values(loadConfig(file).strategies);
      return {
        loaded: strategies.filter(({ kind }) => kind !== 'keep-alive').map(({ name }) => name),
        mirrors: strategies.filter((strategy) => strategy.kind === 'mirror'),
      };
    },
    print: (text) => invocation.terminal.print(text),
    signal: interrupted.signal,
  }).catch((error: Error) => {
    throw new Fault('Unavailable', error.message);
  });
  if (!allEqual) invocation.exitCode = EXIT.failed;
}
