import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/upgrade/*.test.ts'],
    globalSetup: 'test/support/servers.ts',
    testTimeout: 900_000,
    hookTimeout: 180_000,
  },
});
