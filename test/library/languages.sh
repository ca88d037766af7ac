# shellcheck shell=bash
# Python and Node for the examples, and for scripts/lint-examples. Needs scripts/lib/toolchain.sh.

# Puts python, with the module lmdb, and ruff and mypy on PATH.
need_python() {
  local prefix
  prefix=$(conda_env python python=3.13 python-lmdb ruff mypy) || exit
  export PATH=$prefix/bin:$PATH PYTHONDONTWRITEBYTECODE=1
}

# Puts node on PATH, and makes NODE_EXAMPLES a copy of examples/node with its modules installed.
need_node() {
  local prefix
  prefix=$(conda_env node nodejs=24) || exit
  export PATH=$prefix/bin:$PATH NODE_EXAMPLES=$BUILD/examples/node
  mkdir -p "$NODE_EXAMPLES"
  find "$NODE_EXAMPLES" -maxdepth 1 -type f -delete
  find examples/node -maxdepth 1 -type f -exec cp -t "$NODE_EXAMPLES" {} +
  cmp -s examples/node/package-lock.json "$NODE_EXAMPLES/node_modules/.installed" && return
  (cd "$NODE_EXAMPLES" && quietly npm ci --ignore-scripts --no-audit --cache "$BUILD/cache/npm") || exit
  cp examples/node/package-lock.json "$NODE_EXAMPLES/node_modules/.installed"
}
