// The main entry point, for require().

// @ts-ignore: Where ES modules cannot be required, only sessions can be used.
export * from './index.js';
export * from './session.cjs';
