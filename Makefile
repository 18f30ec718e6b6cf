# Every target does its own set-up, in .venv and build/.

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

NATIVE := $(shell find cmake include lib tools python/fhelium/mlir -type f -not -name '*.pyc') \
	CMakeLists.txt python/CMakeLists.txt
CXX_SOURCES := $(filter %.cpp %.h,$(NATIVE))

.PHONY: all demo test test-gpu lint format reference bench bench-gpu clean

all: build/installed

# The build requirements, the dependencies and every extra, as pyproject.toml lists them.
.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -c 'import tomllib; file = tomllib.load(open("$<", "rb")); \
		lists = file["build-system"]["requires"], file["project"]["dependencies"], \
		*file["project"]["optional-dependencies"].values(); print(*sum(lists, []), sep="\n")' \
		> .venv/requirements.txt
	$(BIN)/pip install --quiet -r .venv/requirements.txt
	touch $@

build/installed: .venv/ready $(NATIVE)
	$(BIN)/pip install --verbose --no-build-isolation --no-deps --editable . --config-settings build-dir=build/dev
	touch $@

demo: all
	$(BIN)/python examples/mnist.py

# The reference pages, as the build generates them from TableGen.
GENERATED := build/dev/include/fhelium
build/reference: build/installed
	rm -rf $@ && mkdir $@
	cp $(patsubst %,$(GENERATED)/%.md,material rotom fhe rns) $@
	(echo '# Passes'; cat $(patsubst %,$(GENERATED)/%Passes.md,Conversion Material Rotom FHE RNS)) > $@/passes.md

reference: build/reference
	cp $</* docs/reference

test: all lint build/reference
	@diff -r build/reference docs/reference || (echo 'Run make reference.' && false)
	$(BIN)/lit --succinct --verbose test
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(BIN)/clang-format --dry-run --Werror $(CXX_SOURCES)
	$(BIN)/mypy

format: .venv/ready
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(CXX_SOURCES)

# The peers get an environment of their own, since they pin other versions of our dependencies.
build/peers/ready: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv build/peers
	build/peers/bin/pip install --quiet -r $<
	touch $@

bench: all build/peers/ready
	$(BIN)/python -m benchmarks --peer-python build/peers/bin/python $(ONLY)

# These need a torch for CUDA. GPU_PYTHON=python uses a wheel that is installed there instead.
GPU_PYTHON ?= build/gpu/bin/python
GPU_READY := $(if $(filter file,$(origin GPU_PYTHON)),build/gpu/ready)

build/gpu/ready: pyproject.toml $(NATIVE) $(shell find python/fhelium -name '*.py')
	$(PYTHON) -m venv build/gpu
	build/gpu/bin/pip install --quiet pytest '.[cuda]'
	touch $@

test-gpu: $(GPU_READY)
	$(GPU_PYTHON) -m pytest --quiet -m gpu --gpu test/python/test_gpu.py test/python/test_kernels.py

bench-gpu: $(GPU_READY)
	$(GPU_PYTHON) -m benchmarks.gpu

clean:
	rm -rf build .venv
