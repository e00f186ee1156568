# Each target sets up what it needs in .venv. Only Python 3.11+ and make are required,
# and Node for `site`, `test-site`, `test-sweep`, `lint` and `bench`.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
# Many tests start a process, which should not have to compile the source again.
PYTEST := $(BIN)/python -m compileall -q src && \
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal
TEST_GAMES := tictactoe examples/sticks.py examples/drop_three.py \
	$(addprefix tests/web/odd_games.py:,Markup Pictured Broken) chess

.PHONY: play serve site test test-slow test-site test-sweep test-wine lint bench pictures book clean

play: .venv/.has-package
	@$(BIN)/unbeatable play $(ARGS)

serve: .venv/.has-package
	@$(BIN)/unbeatable serve $(ARGS)

site: .venv/.has-chess
	$(BIN)/unbeatable site $(GAMES) $(if $(filter no,$(CHESS)),tictactoe)

test: .venv/.has-test
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.has-test
	$(PYTEST) -m "slow and not sweep" $(ARGS)

# ARGS="tests/web/test_page.py tests/web/test_faults.py" runs the page's tests on the app too.
test-site: .venv/.has-test
	$(BIN)/unbeatable site -o build/host/some/where $(TEST_GAMES)
	$(PYTEST) --site -m "not sweep" tests/web/test_site.py $(ARGS)

test-sweep: .venv/.has-test
	$(BIN)/unbeatable site -o build/host/some/where $(TEST_GAMES)
	$(PYTEST) --site -m sweep $(ARGS)

test-wine: .venv/.has-package
	bash scripts/wine.sh $(ARGS)

lint: .venv/.has-lint node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports --no-cache
	node_modules/.bin/eslint .

bench: .venv/.has-bench node_modules/.installed
	$(BIN)/python -m benchmarks $(ARGS)

pictures: .venv/.has-test
	$(BIN)/unbeatable explain XOX/O../XO. --output docs/pictures/worked.svg
	$(BIN)/unbeatable explain --output docs/pictures/start.svg
	$(BIN)/unbeatable explain --tree "[[5,9,7],[4,8,1],[6,3,9]]" --prune --output docs/pictures/pruned.svg
	$(BIN)/python -m scripts.page_pictures

# This takes under an hour of one core. Run it again to go on after a stop.
book: .venv/.has-package
	@mkdir -p build
	$(BIN)/unbeatable book build/connect4.db -g connect4 --plies 6 --memory 4400
	xz -9e --stdout build/connect4.db > src/unbeatable/proofs/connect4.db.xz

clean:
	rm -rf .venv node_modules build dist site

.venv/.has-package: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	"Unbeatable needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	@echo "Setting up .venv ..." >&2
	@$(PYTHON) -m venv .venv
	@$(INSTALL) . </dev/null
	@touch $@

node_modules/.installed: package.json
	npm install --silent --no-audit --no-fund
	@touch $@

.PRECIOUS: .venv/.has-%
.venv/.has-%: .venv/.has-package
	@echo "Installing the $* tools ..." >&2
	@$(INSTALL) '.[$*]' </dev/null
	@touch $@
