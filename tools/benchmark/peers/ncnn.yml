# pnnx is here for its binary, which needs no PyTorch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2.5
  - pip
  - pip:
      - ncnn==1.0.20261020
      - pnnx==20261020
