# From the top of the checkout: conda env create -f environment.yml
name: doubleq
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - pip
  # PyPI's torch loads the system's C++ library, which may be too old for what a newer compiler builds.
  - gxx=12
  - tectonic
  - pip:
      - --editable .[dev]
