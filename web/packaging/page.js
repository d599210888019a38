// Prints lib/webnn as one function, since that is what Electron can carry into
// a page's world. Each module gets a scope of its own. It knows only the forms
// of import and export that those modules use, and any other is a syntax error.

import {readFileSync} from 'node:fs';
import {basename} from 'node:path';
import {Script} from 'node:vm';

const IMPORT = /^import (\{[^}]*\}) from '(.*)';$/gm;
const EXPORT = /^export ((?:class|const|function) (\w+))/gm;

const lib = new URL('../lib/', import.meta.url);
const backend = new URL('backend.js', lib);

/** @type {Map<string, string>} Each after those that it imports. */
const definitions = new Map();

/**
 * Adds a module, and gives the name of the variable that holds its exports.
 * @param {URL} url
 * @returns {string}
 */
function add(url) {
  const variable = `${basename(url.pathname, '.js')}Module`;
  if (definitions.has(variable)) return variable;
  const exports =
    url.href === backend.href
      ? `{backend: ${add(new URL('bridge.js', lib))}.overBridge(bridge)}`
      : evaluate(url);
  definitions.set(variable, `const ${variable} = ${exports};`);
  return variable;
}

/** @param {URL} url */
function evaluate(url) {
  const source = readFileSync(url, 'utf8');
  const names = [...source.matchAll(EXPORT)].map((match) => match[2]);
  const body = source
    .replace(
      IMPORT,
      (_, imported, path) => `const ${imported} = ${add(new URL(path, url))};`,
    )
    .replace(EXPORT, '$1');
  return `(() => {\n${body}\nreturn {${names.join(', ')}};\n})()`;
}

const entry = add(new URL('webnn/globals.js', lib));
const script = `// Generated from lib/webnn.
exports.installInPage = function (bridge) {
'use strict';
${[...definitions.values()].join('\n\n')}
${entry}.installGlobals();
};`;
new Script(script);
console.log(script);
