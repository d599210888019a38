// ONNX Runtime's global settings, and what it says of its back ends.

'use strict';

// @ts-expect-error: It has one only in the package.
const {version} = require('../../package.json');

/** By their severities. */
const LOG_LEVELS = ['verbose', 'info', 'warning', 'error', 'fatal'];

/** Applications set the flags of other back ends, which have no effect. */
const env = {
  logLevel: 'warning',
  versions: {common: version, node: version, weldnn: version},
  wasm: {},
  webgl: {},
  webgpu: {},
};

const listSupportedBackends = () => [{name: 'cpu', bundled: true}];

/**
 * @param {string} message
 * @param {number} [severity] The least that a session logs.
 */
function warn(message, severity = LOG_LEVELS.indexOf(env.logLevel)) {
  if (severity <= LOG_LEVELS.indexOf('warning')) {
    process.emitWarning(message, 'WeldNNWarning');
  }
}

module.exports = {env, listSupportedBackends, warn};
