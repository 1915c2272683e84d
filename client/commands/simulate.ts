import type { Commands } from '../invocation.js';

export const simulateCommand: Commands = () => undefined;
