# LiteRT and its converter, whose pins clash with the exporters'. Of the
# converter's dependencies, those for downloading language models are left out.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2.5
  - ml_dtypes=0.5
  - protobuf=6.33
  # The version that writes the exported programs.
  - pytorch=2.10.0=cpu*
  - pip
  - pip:
      - absl-py==2.5.1
      - ai-edge-litert==2.3.0
      - ai-edge-quantizer==0.10.0
      - backports.strenum==1.2.8
      - flatbuffers==26.12.11
      - immutabledict==4.2.1
      # Newer ones write GELU with an operation that the converter lacks.
      - jax==0.9.0
      - jaxlib==0.9.0
      - lark==1.3.1
      - litert-converter==0.5.0
      - litert-lm-builder==0.18.1
      - litert-torch==0.10.0
      - markdown-it-py==4.4.0
      - mdurl==0.1.2
      - multipledispatch==1.0.0
      - opt_einsum==3.4.0
      - ordered-set==4.1.0
      - packaging==26.3
      - pygments==2.21.1
      - rich==15.0.0
      - scipy==1.18.1
      - tabulate==0.10.0
      - torchao==0.18.0
      - tqdm==4.70.2
      - typing_extensions==4.12.2
      - xdsl==0.28.0
