// The package's main entry point, which touches no global.

export {configure} from './backend.js';
export {MLGraphBuilder} from './webnn/builder.js';
export {MLContext} from './webnn/context.js';
export {MLGraph} from './webnn/graph.js';
export {ML, ml} from './webnn/ml.js';
export {MLOperand} from './webnn/operand.js';
export {MLTensor} from './webnn/tensor.js';
