# Without openvino-telemetry, which pip would install if it followed dependencies.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2.5
  - pip
  - pip:
      - openvino==2026.5.1
