name: wherefore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - jupyterlab>=4
  - notebook>=7 # which repo2docker starts
  - jupyterhub-singleuser # which JupyterHub starts
  - nbconvert>=7
  - jupyterlab_widgets>=3
  - papermill>=2.6
  - jupyter_kernel_test>=0.7
  - psutil
