# The dependencies are listed in pyproject.toml.
name: buffer-explorer
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -e .
