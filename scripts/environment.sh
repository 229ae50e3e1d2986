# shellcheck shell=sh
# Makes $VENV hold this checkout and its development tools. Source it from the checkout's root.
VENV=${VENV:-.venv}
if ! cmp -s pyproject.toml "$VENV/pyproject.toml"; then
    "${PYTHON:-python3}" -m venv "$VENV"
    "$VENV/bin/python" -m pip install --quiet --editable '.[dev]'
    cp pyproject.toml "$VENV/pyproject.toml"
fi
