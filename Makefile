PYTHON ?= python3
BIN := .venv/bin
export ROS_AUTOMATIC_DISCOVERY_RANGE ?= LOCALHOST
# Most installed modules are never imported, so Python compiles them as it goes, and keeps them.
export PIP_COMPILE := 0
unexport PYTHONDONTWRITEBYTECODE

# Python modules are live in the editable install; these are built or copied.
BUILT := pyproject.toml CMakeLists.txt config/survey.rviz \
	$(wildcard cmake/*.* launch/*.py rov_*/CMakeLists.txt rov_interfaces/*/*)

# One more worker than cores, as a live test spends much of its time waiting.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
ON_WORKERS = --numprocesses $(WORKERS) --maxprocesses 8 --dist loadfile --no-loadscope-reorder
AT_ONCE := --jobs --keep-going --no-print-directory

# Between them, these three select every test once.
PACKAGING := packaging
TIMED := not packaging and live and not patient
UNTIMED := not packaging and (patient or not live)

.PHONY: survey test pytest quick lint benchmark clean
.PHONY: compile pytest-packaging pytest-checkout pytest-quick

survey: .venv/installed
	$(BIN)/rov survey --ros

test: .venv/installed
	@$(MAKE) $(AT_ONCE) lint pytest-packaging pytest-checkout

pytest: .venv/installed
	@$(MAKE) $(AT_ONCE) pytest-packaging pytest-checkout

quick: .venv/installed
	@$(MAKE) $(AT_ONCE) lint pytest-quick

# Or else each worker, and each node, would compile the same laws.
compile: .venv/installed
	$(BIN)/python test/support/compile_laws.py

# Its output is held back, so that it does not mix with that of the tests beside it.
pytest-packaging: compile
	@said=$$($(BIN)/pytest -m '$(PACKAGING)' 2>&1); status=$$?; \
		printf '\n%s\n' "$$said"; exit $$status

pytest-checkout: compile
	$(BIN)/pytest -m '$(TIMED)'
	$(BIN)/pytest -m '$(UNTIMED)' $(ON_WORKERS)

pytest-quick: .venv/installed
	$(BIN)/pytest -m 'not (live or packaging or slow)' $(ON_WORKERS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed
	$(BIN)/python benchmarks/run.py

.venv/installed: $(BUILT)
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

clean:
	rm -rf .venv
