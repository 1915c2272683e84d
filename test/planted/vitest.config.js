// The suite on servers that are running already, so that each planted bug does not start its own.
import { defineConfig } from 'vitest/config';
import suite from '../../vitest.config.js';

export default defineConfig({
  test: {
    ...suite.test,
    projects: undefined,
    include: ['test/{unit,integration}/**/*.test.ts'],
    // It would catch every bug, since the text that it looks for is gone.
    exclude: ['test/unit/planted.test.ts'],
    provide: { servers: JSON.parse(process.env.KDFLOW_TEST_SERVERS) },
  },
});
