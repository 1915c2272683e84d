import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // The integration tests spend their time waiting for Temporal, which they share.
    maxWorkers: 3,
    isolate: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    projects: [
      { extends: true, test: { name: 'unit', include: ['test/unit/**/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['test/integration/**/*.test.ts'],
          globalSetup: 'test/support/servers.ts',
        },
      },
    ],
  },
});
