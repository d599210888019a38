// The main entry point: WebNN's interfaces, and sessions.

export * from './index.js';
export * from './session.cjs';
export * as default from './main.js';
