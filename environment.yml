# The same study for conda users, and for Windows:
#   conda env create -f environment.yml && conda activate ttt && ttt study
name: ttt
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - cloudpickle>=3.0
  - deap>=1.4.3
  - ipykernel>=6.29
  - jinja2>=3.1
  - joblib>=1.5
  - jupyterlab>=4.2
  - matplotlib-base>=3.10
  - nbconvert>=7.16.5
  - numpy>=2.0
  - pandas>=2.2
  - papermill>=2.6
  - psutil>=5.9.4
  - scikit-learn>=1.7
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - -e .
