name: wherefore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - jupyterlab>=4
  - nbconvert>=7
  - jupyterlab_widgets>=3
  - papermill>=2.6
  - jupyter_kernel_test>=0.7
  - psutil
