import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Imports run one way: `folder` may not import `never` at all, and takes only types from `typesOnly`. */
function layer(folder, never, typesOnly = []) {
  const from = (folders) => `^(\\.\\./)+(${folders.join('|')})/`;
  const patterns = [{ regex: from(never), message: `${folder}/ may not import this folder.` }];
  if (typesOnly.length > 0) {
    patterns.push({
      regex: from(typesOnly),
      allowTypeImports: true,
      message: `${folder}/ takes only types from here.`,
    });
  }
  return { files: [`${folder}/**`], rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{workflows,activities,worker,client,strategies,sandbox}/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  layer('strategies', ['workflows', 'activities', 'worker', 'client', 'sandbox']),
  layer('workflows', ['worker', 'client', 'sandbox'], ['activities', 'strategies']),
  layer('activities', ['workflows', 'worker', 'client', 'sandbox']),
  layer('worker', ['client', 'sandbox']),
  { ...layer('client', ['sandbox']), ignores: ['client/commands/demo.ts'] },
  layer('sandbox', ['workflows', 'activities', 'worker', 'client', 'strategies']),
);
