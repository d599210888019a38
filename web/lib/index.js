// The package's main entry point, which touches no global.

export * as default from './index.js';

export {configure} from './backend.js';
export {env, listSupportedBackends} from './session/environment.cjs';
export {InferenceSession} from './session/session.cjs';
export {Tensor} from './session/tensor.cjs';
export {MLGraphBuilder} from './webnn/builder.js';
export {MLContext} from './webnn/context.js';
export {MLGraph} from './webnn/graph.js';
export {ML, ml} from './webnn/ml.js';
export {MLOperand} from './webnn/operand.js';
export {MLTensor} from './webnn/tensor.js';
