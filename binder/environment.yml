# Binder reads this file and not the one at the root. Its pip path is relative to this folder.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -e ..[zh]
