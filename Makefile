# A front for CMake. Every target installs what it needs.
PREFIX ?= /usr/local
VENV ?= build/venv
PYTHON = $(VENV)/bin/python

.PHONY: all test quick lint demo bench fuzz install package clean test-packages sanitized

all: build/build.ninja
	@cmake --build build

build/build.ninja: scripts/packages-build.txt
	@scripts/install-packages scripts/packages-build.txt
	@cmake -S . -B build -G Ninja -DNPUPROF_DEVELOP=ON

$(VENV)/installed: scripts/requirements.txt | build/build.ninja
	python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r scripts/requirements.txt
	@touch $@

test-packages: | build/build.ninja
	@scripts/install-packages scripts/packages-test.txt scripts/packages-deb.txt

# FILES narrows it: make lint FILES=host/cli/main.c
lint: all test-packages $(VENV)/installed
	@$(PYTHON) scripts/lint.py $(FILES)

# For use while editing: lints what differs from the last commit, and runs the fastest tests.
# TESTS chooses others: make quick TESTS=tests/test_diff.py
TESTS ?= $(patsubst %,tests/test_%.py,layout docs unit finding_codes compatibility table diff gate logs_dialects)
quick: all test-packages $(VENV)/installed
	@$(PYTHON) scripts/lint.py --changed
	@$(PYTHON) -m pytest -x $(TESTS)

# Unoptimised, since that builds in a fraction of the time.
sanitized: test-packages
	@CC=clang cmake -S . -B build/sanitized -G Ninja --log-level=WARNING -DNPUPROF_DEVELOP=ON \
		-DNPUPROF_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug
	@cmake --build build/sanitized --target tested-programs

test: lint sanitized
	@NPUPROF_SANITIZED=1 $(PYTHON) -m pytest -n auto

demo: all $(VENV)/installed
	@$(PYTHON) examples/demo.py

bench: all $(VENV)/installed
	@scripts/install-packages scripts/packages-bench.txt
	@$(PYTHON) bench/run.py

# Each parser for ten minutes, or: make fuzz FUZZ="--seconds 20 log capture"
fuzz: all test-packages $(VENV)/installed
	@CC=clang cmake -S . -B build/libfuzzer -G Ninja -DNPUPROF_FUZZ=ON
	@cmake --build build/libfuzzer --target fuzzers
	@$(PYTHON) fuzz/run_fuzzers.py $(FUZZ)

install: all
	@cmake --install build --prefix "$(PREFIX)"

package: all
	@scripts/install-packages scripts/packages-deb.txt
	@cpack --config build/CPackConfig.cmake -B build

clean:
	rm -rf build
