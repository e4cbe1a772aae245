# Each target sets up what it needs. Tools that are not on PATH go into ./.env, ./.spark, ./.postgres and ./.tools.

export PATH := $(CURDIR)/.env/bin:$(CURDIR)/.tools/bin:$(PATH)

LINT_VERSION := 2.12.2
DIST := build/dist
NOTEBOOKS := notebooks
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
CONDA_CREATE := $(CONDA) $(if $(findstring micromamba,$(notdir $(CONDA))),create -y,env create) -q
# DuckDB is linked into each package's tests, and gold is faster at that.
FAST_LINK := $(if $(shell command -v ld.gold),-ldflags=-extldflags=-fuse-ld=gold)

# $(call has,lab) succeeds if `jupyter lab` works and is recent enough.
has = jupyter $(1) --version 2>/dev/null | awk -F. '$$1 >= $(if $(filter lab,$(1)),4,7) { ok = 1 } END { exit !ok }'
# Names the Spark in ./.spark, if there is one, for the commands that follow.
USE_SPARK = for home in "$(CURDIR)"/.spark/lib/python3*/site-packages/pyspark; do test ! -d "$$home" || export SPARK_HOME="$$home"; done;
# Registers bin/wherefore under ./build for the commands that follow, so the user's own Jupyter is left as it is.
USE_KERNEL = bin/wherefore install --prefix build >/dev/null || exit; export JUPYTER_PATH="$(CURDIR)/build/share/jupyter$${JUPYTER_PATH:+:$$JUPYTER_PATH}";
fail = { echo "$(1)" >&2; exit 1; }

.PHONY: build dist lab cluster test test-fast notebooks save-notebooks lint bench bench-quality bench-cluster generate need-go need-lab need-nbconvert need-clients need-browser need-spark need-postgres need-linter

build: need-go
	go build -o bin/wherefore ./cmd/wherefore

# The archive is for this machine's system and processor, since DuckDB is linked through cgo.
dist: need-go
	rm -rf "$(DIST)/wherefore"
	mkdir -p "$(DIST)/wherefore/notebooks"
	go build -ldflags='-s -w' -o "$(DIST)/wherefore/wherefore" ./cmd/wherefore
	cp -R README.md CHANGELOG.md environment.yml docs "$(DIST)/wherefore"
	cp -R notebooks/*.ipynb notebooks/data "$(DIST)/wherefore/notebooks"
	chmod -R a+rX "$(DIST)/wherefore"
	archive="$(DIST)/wherefore-$$(go env GOOS)-$$(go env GOARCH).tar.gz"; \
		tar -czf "$$archive.part" -C "$(DIST)" wherefore && mv "$$archive.part" "$$archive" && echo "Wrote $$archive"

# Each kernel's sockets are files in Jupyter's runtime folder, which only its owner can enter. A socket's path can have about 100
# bytes, and Jupyter's name for it takes 50, so the folder is not under HOME or TMPDIR.
# Make passes a signal on to the shell alone, so the shell becomes Jupyter. A subshell outlives it to remove the folder.
# The tests that lie beside the tutorials are left out of the file browser.
lab: build need-lab
	$(USE_SPARK) $(USE_KERNEL) runtime=$$(mktemp -d /tmp/wherefore-lab.XXXXXXXX) || exit; \
		(trap '' HUP INT TERM; while kill -0 $$$$ 2>/dev/null; do sleep 1; done; rm -rf "$$runtime") & \
		export JUPYTER_RUNTIME_DIR="$$runtime"; exec jupyter lab --KernelManager.transport=ipc \
		$(foreach glob,*_test.go doc.go testdata __pycache__ *~,'--ContentsManager.hide_globs=$(glob)') $(if $(filter 0,$(shell id -u)),--allow-root) $(LAB_FLAGS) notebooks

cluster: build need-spark
	$(USE_SPARK) exec bin/wherefore cluster up $(CLUSTER_FLAGS)

# The tests share one cluster. The slowest packages start first.
test: need-go need-clients need-browser need-spark need-postgres
	go run ./internal/testkit/testengine/with go test -timeout 40m $(FAST_LINK) $(TEST_FLAGS) ./notebooks ./cluster ./...

# Under -short the tests that need Jupyter, Spark or PostgreSQL are skipped, and the random and the costliest tests take fewer cases.
test-fast: need-go
	go test -short -vet=off $(FAST_LINK) $(TEST_FLAGS) ./engine/... ./...

notebooks: build need-nbconvert need-spark
	@$(USE_SPARK) $(USE_KERNEL) bin/wherefore check --html build/html $(NOTEBOOKS)

save-notebooks: build need-nbconvert need-spark
	@$(USE_SPARK) $(USE_KERNEL) bin/wherefore check --save $(NOTEBOOKS)

# go-check-sumtype fails a switch over operators that misses one. Within golangci-lint it sees only one package at a time.
# The linter's cache holds absolute paths. Shared, it gives false findings once another checkout is deleted.
lint: need-go need-linter
	go vet ./...
	go tool go-check-sumtype -default-signifies-exhaustive=false ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/build/lint" golangci-lint run ./...

bench: need-go need-clients
	go run ./bench $(BENCH_FLAGS)

bench-quality: need-go
	go run ./bench/quality

bench-cluster: need-go need-spark
	go run ./internal/testkit/testengine/with -brief=false go run ./bench/cluster $(BENCH_FLAGS)

generate: need-go need-spark
	$(USE_SPARK) go generate ./...

need-go:
	@command -v go >/dev/null || $(call fail,Go is missing: install version 1.26 or later.)
	@command -v $$(go env CC) >/dev/null || $(call fail,A C compiler is missing: DuckDB needs gcc or clang.)

need-nbconvert:
	@$(call has,nbconvert) || { \
		test -n "$(CONDA)" || $(call fail,Jupyter is missing: put nbconvert 7 on PATH or install micromamba or conda.); \
		rm -rf .env && $(CONDA_CREATE) -p "$(CURDIR)/.env" -f environment.yml; }

need-lab:
	@$(call has,lab) || if test -n "$(CONDA)"; then \
		rm -rf .env && $(CONDA_CREATE) -p "$(CURDIR)/.env" -f environment.yml; \
	else \
		command -v python3 >/dev/null || $(call fail,JupyterLab is missing: install micromamba or conda or Python 3.); \
		python3 -m venv .env && .env/bin/pip install -q 'jupyterlab>=4' 'nbconvert>=7' 'jupyterlab_widgets>=3'; \
	fi

need-clients:
	@{ $(call has,lab) && $(call has,nbconvert) && python -c 'import jupyter_kernel_test, jupyterhub, jupyterlab_widgets, notebook, papermill, psutil' 2>/dev/null; } || { \
		test -n "$(CONDA)" || $(call fail,The tests need the packages of environment.yml: install them or micromamba or conda.); \
		rm -rf .env && $(CONDA_CREATE) -p "$(CURDIR)/.env" -f environment.yml; }

# conda-forge has no Chromium. Without one the browser test is skipped, or fails under CI=true.
need-browser:
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null || \
	 if test "$$(id -u)" = 0 && command -v apt-get >/dev/null; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium fonts-dejavu-core >/dev/null; \
	else \
		echo "Chromium is missing: install it to run the browser test." >&2; \
	fi

need-spark:
	@test -x .spark/bin/java -a -x .spark/bin/spark-class || if test -n "$(CONDA)"; then \
		rm -rf .spark && $(CONDA) create -y -q -p "$(CURDIR)/.spark" --override-channels -c conda-forge pyspark=4.1 openjdk=21; \
	else \
		test -n "$$SPARK_HOME" || command -v spark-submit >/dev/null || \
			$(call fail,Spark is missing: install micromamba or conda; or set SPARK_HOME to a Spark 4.1.); \
	fi

need-postgres:
	@test -x .postgres/bin/initdb || if test -n "$(CONDA)"; then \
		rm -rf .postgres && $(CONDA) create -y -q -p "$(CURDIR)/.postgres" --override-channels -c conda-forge postgresql=18; \
	else \
		command -v initdb >/dev/null || $(call fail,PostgreSQL is missing: install micromamba or conda; or put its initdb on PATH.); \
	fi

need-linter:
	@golangci-lint config path >/dev/null 2>&1 || if test -n "$(CONDA)"; then \
		$(CONDA) create -y -q -p "$(CURDIR)/.tools" --override-channels -c conda-forge golangci-lint=$(LINT_VERSION); \
	else \
		GOBIN="$(CURDIR)/.tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION); \
	fi
