import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/ui/**/*.test.ts'],
    globalSetup: 'test/ui/servers.ts',
    // The first `apply` registers the search attributes, and Temporal can give one two columns if two do so at once.
    fileParallelism: false,
    testTimeout: 600_000,
  },
});
