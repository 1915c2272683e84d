// Builds dist/: the compiled sources, the built-in strategies and views, the console's assets, and the workflow bundle.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

rmSync('dist', { recursive: true, force: true });
// Types are checked by `npm run typecheck`.
execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '--noCheck'], {
  stdio: 'inherit',
});
cpSync('strategies/built-in', 'dist/strategies/built-in', { recursive: true });
cpSync('strategies/views', 'dist/strategies/views', { recursive: true });
cpSync('client/console/assets', 'dist/client/console/assets', { recursive: true });
chmodSync('dist/client/main.js', 0o755);

const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  payloadConverterPath: resolve('dist/workflows/payload-converter.js'),
  logger: new DefaultLogger('WARN'),
  // Stack traces need only the positions. The sources' text and full paths would name this machine's folders.
  webpackConfigHook: (config) => ({
    ...config,
    devtool: 'inline-nosources-source-map',
    output: { ...config.output, devtoolModuleFilenameTemplate: '[resource-path]' },
  }),
});
writeFileSync('dist/workflow-bundle.js', code);
