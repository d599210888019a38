import type * as weldnn from './index.js';

declare global {
  interface Navigator {
    readonly ml: weldnn.ML;
  }
  var navigator: Navigator;

  type ML = weldnn.ML;
  type MLContext = weldnn.MLContext;
  type MLGraph = weldnn.MLGraph;
  type MLGraphBuilder = weldnn.MLGraphBuilder;
  type MLOperand = weldnn.MLOperand;
  type MLTensor = weldnn.MLTensor;
  var ML: typeof weldnn.ML;
  var MLContext: typeof weldnn.MLContext;
  var MLGraph: typeof weldnn.MLGraph;
  var MLGraphBuilder: typeof weldnn.MLGraphBuilder;
  var MLOperand: typeof weldnn.MLOperand;
  var MLTensor: typeof weldnn.MLTensor;
}
