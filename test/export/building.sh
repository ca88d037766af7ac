# shellcheck shell=bash
# A build that lacks a package names it.

# lacking HEADER MAKE_ARGUMENT...: builds a copy of the tree, in which that header does not compile.
lacking() {
  local tree
  tree=$(mktemp -d "$WORK/tree.XXXX")
  cp -r --parents Makefile schottky.control src "$tree"
  mkdir -p "$(dirname "$tree/src/$1")"
  echo '#error' >"$tree/src/$1"
  make -s -C "$tree" PG_CONFIG="$PG_CONFIG" EXPORT_PREFIX="$TOOLS" EXPORT_CXX="$TOOLS_CXX" "${@:2}"
}

missing_packages() {
  local line=$'[^\n]*'
  names() { fails_with "^${line}missing: install $1$line\$" lacking "${@:2}"; }
  names postgresql-server-dev none.h PG_CONFIG=true
  names "postgresql-server-dev-$(server_major)" none.h includedir_server="$WORK"
  names 'g\+\+' none.h CXX=false
  ! server_has_icu || names libicu-dev unicode/uversion.h
  names libpq-dev libpq-fe.h export
  names libssl-dev openssl/sha.h export
  names nlohmann-json3-dev nlohmann/json_fwd.hpp export
  [[ $(lacking uriparser/Uri.h export -n) == *'valkey needs libhiredis-dev and liburiparser-dev'* ]]
}
check 'export: make names a missing package in one line' missing_packages
