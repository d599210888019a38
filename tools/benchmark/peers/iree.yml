# IREE's compiler and runtime. Its importer loads the system's libstdc++ before
# onnx, and conda's build of onnx can need a newer one.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2.5
  - pip
  - pip:
      - iree-base-compiler==3.14.0
      - iree-base-runtime==3.14.0
      - ml_dtypes==0.5.4
      - onnx==1.21.0
      - onnxruntime==1.32.0
      - protobuf==6.33.5
      - typing_extensions==4.16.0
