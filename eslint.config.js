import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    // tsc knows better which of these each source file may use.
    languageOptions: {
      globals: {
        ...globals.browser,
        ...globals.node,
        MLGraphBuilder: 'readonly',
      },
    },
    linterOptions: {reportUnusedDisableDirectives: 'error'},
    rules: {
      eqeqeq: 'error',
      'no-unused-vars': ['error', {argsIgnorePattern: '^_'}],
      'no-var': 'error',
      'object-shorthand': 'error',
      'prefer-const': 'error',
    },
  },
];
