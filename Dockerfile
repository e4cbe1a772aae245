# The default target is for Binder, and `--target spark` adds Spark for the cluster tutorial. See docs/install.md.
# cmd/wherefore/image_test.go runs the RUN and CMD lines that follow the archive's COPY, so keep each on one line.

FROM golang:1.26.0-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make dist

FROM mambaorg/micromamba:2.3.3 AS lab
USER root
# Binder passes its own command, which must run as it is given.
ENTRYPOINT []
SHELL ["/bin/sh", "-c"]
COPY environment.yml /tmp/environment.yml
RUN micromamba create -y -q -p /opt/jupyter -f /tmp/environment.yml && micromamba clean -y --all
ARG NB_USER=jovyan
ARG NB_UID=1000
RUN useradd --create-home --shell /bin/bash --uid "${NB_UID}" "${NB_USER}"
ENV NB_USER=${NB_USER} NB_UID=${NB_UID} USER=${NB_USER} HOME=/home/${NB_USER} PATH=/opt/wherefore:/opt/jupyter/bin:${PATH}
COPY --from=build /src/build/dist/wherefore /opt/wherefore
# A hub may mount a volume over the home, so the kernel is registered outside it.
RUN wherefore install --prefix /opt/jupyter --papermill
USER ${NB_USER}
WORKDIR ${HOME}
# A link to Binder names a path in the repository.
RUN cp -R /opt/wherefore/notebooks /opt/wherefore/docs /opt/wherefore/*.md . && jupyter trust notebooks/*.ipynb && wherefore doctor
EXPOSE 8888
CMD ["jupyter", "lab", "--no-browser"]

FROM lab AS spark
USER root
# Spark's scripts call ps.
RUN apt-get update && apt-get install -y --no-install-recommends procps && rm -rf /var/lib/apt/lists/*
RUN HOME=/root micromamba create -y -q -p /opt/spark --override-channels -c conda-forge pyspark=4.1 openjdk=21 && HOME=/root micromamba clean -y --all
ENV PATH=${PATH}:/opt/spark/bin
USER ${NB_USER}

# Binder builds the last stage.
FROM lab AS binder
