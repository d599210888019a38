// Stands in for a browser's window while one test file runs, and sends the
// results to main.mjs.

import {readFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {runInThisContext} from 'node:vm';

import 'weldnn/install';

const {checkout, file, variant, scripts} = JSON.parse(process.argv[2]);

/** As wptserve maps an address to a file. */
function locate(url) {
  if (url === '/resources/WebIDLParser.js') {
    return locate('/resources/webidl2/lib/webidl2.js');
  }
  return join(
    checkout,
    url.startsWith('/') ? '' : dirname(`webnn/${file}`),
    url,
  );
}

function load(url) {
  const filename = locate(url);
  runInThisContext(readFileSync(filename, 'utf8'), {filename});
}

const problems = [];
const note = (error) => problems.push(String(error?.message ?? error));
process.on('uncaughtException', note).on('unhandledRejection', note);

Object.assign(globalThis, {
  self: globalThis,
  window: globalThis,
  crossOriginIsolated: true,
  location: new URL(`https://web-platform.test/webnn/${file}${variant}`),
  fetch: async (url) => new Response(readFileSync(locate(url))),
  GLOBAL: {
    isWindow: () => true,
    isWorker: () => false,
    isShadowRealm: () => false,
  },
  // By this name idlharness.js knows which interfaces to expect.
  Window: class {},
});

load('/resources/testharness.js');
globalThis.add_completion_callback((tests, harness) => {
  const results = tests.map(({name, status, message, PASS}) => ({
    name,
    passed: status === PASS,
    message,
  }));
  if (harness.status !== harness.OK) problems.push(harness.message);
  // An assertion that a test did not wait for fails a little later.
  process.once('beforeExit', () => {
    const rest = problems.map((message) => ({name: 'the whole file', message}));
    process.send([...results, ...rest]);
  });
});
for (const script of scripts) load(script);
load(`/webnn/${file}`);
