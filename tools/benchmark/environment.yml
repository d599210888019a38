# What exports the models, with ONNX Runtime and oneDNN. tools/benchmark/run installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2.5
  - onednn=3.13
  - onnx=1.21
  - pytorch=2.10.0=cpu*
  - torchvision=0.25.0=cpu*
  - pip
  - pip:
      - huggingface_hub==2.8.0
      - onnxruntime==1.32.0
      - onnxscript==0.7.2
      - timm==1.0.32
      - transformers==5.27.1
