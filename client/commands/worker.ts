import { Option } from 'commander';
import type { Level } from 'pino';
import { examples, type Commands } from '../invocation.js';

export const workerCommand: Commands = (program, invocation) => {
  program
    .command('worker')
    .description('Run workflows and activities until stopped. Any number of workers can share a config')
    .addOption(new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error']).default('info'))
    .addHelpText('after', examples('kdflow worker', 'kdflow worker --config /etc/kdflow.yaml --log-level warn'))
    .action(async ({ logLevel }: { logLevel: Level }) => {
      const config = invocation.config();
      // Temporal's native worker is slow to load, and no other command needs it.
      const { runWorker } = await import('../../worker/process.js');
      await runWorker(config, logLevel, (line) => invocation.terminal.streams.stdout.write(line));
    });
};
