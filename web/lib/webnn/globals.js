// Defines navigator.ml and the interfaces, as a browser would.

import {MLGraphBuilder} from './builder.js';
import {MLContext} from './context.js';
import {MLGraph} from './graph.js';
import {illegalConstructor} from './interface.js';
import {ML, ml} from './ml.js';
import {MLOperand} from './operand.js';
import {MLTensor} from './tensor.js';

/** @param {Record<string, unknown>} values */
function defineGlobals(values) {
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(globalThis, name, {
      value,
      configurable: true,
      writable: true,
    });
  }
}

/** Replaces any WebNN that is there already. */
export function installGlobals() {
  defineGlobals({ML, MLContext, MLGraph, MLGraphBuilder, MLOperand, MLTensor});
  // createContext() has an overload for this, and so onnxruntime-web takes it
  // for granted wherever there is WebNN.
  if (!('GPUDevice' in globalThis)) {
    defineGlobals({
      GPUDevice: class {
        constructor() {
          illegalConstructor();
        }
      },
    });
  }
  // Node has had one since version 21.
  if (!globalThis.navigator) defineGlobals({navigator: {}});

  const prototype = Object.getPrototypeOf(navigator);
  const accessors = {
    get ml() {
      if (this !== Reflect.get(globalThis, 'navigator')) {
        throw new TypeError('this must be a Navigator');
      }
      return ml;
    },
  };
  Object.defineProperties(
    prototype === Object.prototype ? navigator : prototype,
    Object.getOwnPropertyDescriptors(accessors),
  );
}
