# The two oracles. tests/onnx_differential/run installs it. The toolchain's own
# onnx is older than the corrections to Attention.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - numpy==2.4.6
      - onnx==1.24.0
      - onnxruntime==1.32.0
