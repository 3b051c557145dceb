# conda env create -f environment.yml, or micromamba create -f environment.yml, in this folder.
name: lifeteach
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.18
  - beautifulsoup4>=4.11
  - ipykernel>=6.17.1
  - ipywidgets>=7.7.1
  - jinja2>=3.1
  - jupyter_server>=2.14
  - jupyterlab>=4.3
  - latex2mathml>=3.77
  - matplotlib-base>=3.9
  - mistune>=3.0.2
  - nbclient>=0.10
  - nbconvert-core>=7.16
  - nbformat>=5.10
  - numpy>=2.0
  - pillow>=10
  - psutil>=5.9
  - z3-solver>=4.13
  # For the tests
  - hypothesis>=6.100
  - nbval>=0.11
  - pytest>=8.3
  - pytest-xdist>=3.6
  - pip
  - pip:
      - --editable .
