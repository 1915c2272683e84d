#!/usr/bin/env node
import { runCommand } from './program.js';

const { argv, env, stdout, stderr } = process;
// As in `kdflow runs S | head`.
stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? process.exitCode : 1));
process.exitCode = await runCommand(argv.slice(2), { env, stdout, stderr, cwd: process.cwd() });
