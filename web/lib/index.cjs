// The main entry point for require(). Sessions are CommonJS, as onnxruntime-node
// is, so they load wherever that does.

'use strict';

const {env, listSupportedBackends} = require('./session/environment.cjs');
const {InferenceSession} = require('./session/session.cjs');
const {Tensor} = require('./session/tensor.cjs');

module.exports = {InferenceSession, Tensor, env, listSupportedBackends};

// The rest is ES modules, which not every Node can require.
for (const name of [
  'ML',
  'MLContext',
  'MLGraph',
  'MLGraphBuilder',
  'MLOperand',
  'MLTensor',
  'configure',
  'ml',
]) {
  Object.defineProperty(module.exports, name, {
    enumerable: true,
    get: () => Reflect.get(require('./index.js'), name),
  });
}
