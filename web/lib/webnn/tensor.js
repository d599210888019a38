import {Interface, illegalConstructor} from './interface.js';

/**
 * @import {OwnedResource} from './resource.js'
 * @typedef {{resource: OwnedResource, dataType: string,
 *     shape: readonly number[], readable: boolean, writable: boolean,
 *     constant: boolean}} TensorState
 */

export class MLTensor {
  constructor() {
    illegalConstructor();
  }

  get dataType() {
    return tensors.of(this).dataType;
  }

  get shape() {
    return tensors.of(this).shape;
  }

  get readable() {
    return tensors.of(this).readable;
  }

  get writable() {
    return tensors.of(this).writable;
  }

  get constant() {
    return tensors.of(this).constant;
  }

  destroy() {
    tensors.of(this).resource.end('the tensor has been destroyed');
  }
}

/** @type {Interface<TensorState>} */
export const tensors = new Interface('MLTensor', MLTensor);
