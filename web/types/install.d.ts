// WebNN's globals. Where @webnn/types declares them too, these merge with its
// own and add nothing. So there is no type alias here, since two would clash,
// and each variable has the very type that it has there.

import type * as weldnn from './index.js';

type Own<T> = 'ml' extends keyof NavigatorML ? {} : T;

declare global {
  interface NavigatorML {}
  interface Navigator extends Own<{readonly ml: ML}> {}
  var navigator: Navigator;

  interface ML extends Own<weldnn.ML> {}
  interface MLContext extends Own<weldnn.MLContext> {}
  interface MLGraph extends Own<weldnn.MLGraph> {}
  interface MLGraphBuilder extends Own<weldnn.MLGraphBuilder> {}
  interface MLOperand extends Own<weldnn.MLOperand> {}
  interface MLTensor extends Own<weldnn.MLTensor> {}

  var ML: {prototype: ML; new (): never};
  var MLContext: {prototype: MLContext; new (): never};
  var MLGraph: {prototype: MLGraph; new (): never};
  var MLGraphBuilder: {prototype: MLGraphBuilder; new (context: MLContext): MLGraphBuilder};
  var MLOperand: {prototype: MLOperand; new (): never};
  var MLTensor: {prototype: MLTensor; new (): never};

  interface MLContextLostInfo extends Own<weldnn.MLContextLostInfo> {}
  interface MLContextOptions extends Own<weldnn.MLContextOptions> {}
  interface MLInputOperandDescriptor extends Own<weldnn.MLInputOperandDescriptor> {}
  interface MLOpSupportLimits extends Own<weldnn.MLOpSupportLimits> {}
  interface MLOperandDescriptor extends Own<weldnn.MLOperandDescriptor> {}
  interface MLOperatorOptions extends Own<weldnn.MLOperatorOptions> {}
  interface MLTensorDescriptor extends Own<weldnn.MLTensorDescriptor> {}
  interface MLTensorLimits extends Own<weldnn.MLTensorLimits> {}

  interface MLArgMinMaxOptions extends Own<weldnn.MLArgMinMaxOptions> {}
  interface MLBatchNormalizationOptions extends Own<weldnn.MLBatchNormalizationOptions> {}
  interface MLClampOptions extends Own<weldnn.MLClampOptions> {}
  interface MLConv2dOptions extends Own<weldnn.MLConv2dOptions> {}
  interface MLConvTranspose2dOptions extends Own<weldnn.MLConvTranspose2dOptions> {}
  interface MLCumulativeSumOptions extends Own<weldnn.MLCumulativeSumOptions> {}
  interface MLEluOptions extends Own<weldnn.MLEluOptions> {}
  interface MLGatherOptions extends Own<weldnn.MLGatherOptions> {}
  interface MLGemmOptions extends Own<weldnn.MLGemmOptions> {}
  interface MLGruCellOptions extends Own<weldnn.MLGruCellOptions> {}
  interface MLGruOptions extends Own<weldnn.MLGruOptions> {}
  interface MLHardSigmoidOptions extends Own<weldnn.MLHardSigmoidOptions> {}
  interface MLInstanceNormalizationOptions extends Own<weldnn.MLInstanceNormalizationOptions> {}
  interface MLLayerNormalizationOptions extends Own<weldnn.MLLayerNormalizationOptions> {}
  interface MLLeakyReluOptions extends Own<weldnn.MLLeakyReluOptions> {}
  interface MLLinearOptions extends Own<weldnn.MLLinearOptions> {}
  interface MLLstmCellOptions extends Own<weldnn.MLLstmCellOptions> {}
  interface MLLstmOptions extends Own<weldnn.MLLstmOptions> {}
  interface MLPadOptions extends Own<weldnn.MLPadOptions> {}
  interface MLPool2dOptions extends Own<weldnn.MLPool2dOptions> {}
  interface MLReduceOptions extends Own<weldnn.MLReduceOptions> {}
  interface MLResample2dDynamicOptions extends Own<weldnn.MLResample2dDynamicOptions> {}
  interface MLResample2dOptions extends Own<weldnn.MLResample2dOptions> {}
  interface MLReshapeTo2dOptions extends Own<weldnn.MLReshapeTo2dOptions> {}
  interface MLReverseOptions extends Own<weldnn.MLReverseOptions> {}
  interface MLScatterOptions extends Own<weldnn.MLScatterOptions> {}
  interface MLSliceDynamicOptions extends Own<weldnn.MLSliceDynamicOptions> {}
  interface MLSliceOptions extends Own<weldnn.MLSliceOptions> {}
  interface MLSplitOptions extends Own<weldnn.MLSplitOptions> {}
  interface MLSqueezeOptions extends Own<weldnn.MLSqueezeOptions> {}
  interface MLTransposeOptions extends Own<weldnn.MLTransposeOptions> {}
  interface MLTriangularOptions extends Own<weldnn.MLTriangularOptions> {}
}
