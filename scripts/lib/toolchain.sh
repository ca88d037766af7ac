# shellcheck shell=bash
# Finds or installs what the tasks need. Whatever it installs goes under build/.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$ROOT/build
JOBS=$(getconf _NPROCESSORS_ONLN)
# Options meant for the outer make must not reach the builds that the tasks start.
unset MAKEFLAGS MAKELEVEL MFLAGS
cd "$ROOT" || exit

die() {
  echo "$*" >&2
  exit 1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  echo "$output" >&2
  return 1
}

# conda_env NAME PACKAGE...: installs the packages from conda-forge, once, and prints their prefix.
conda_env() {
  local prefix=$BUILD/env/$1
  shift
  if [[ ! -f $prefix/.packages || $(<"$prefix/.packages") != "$*" ]]; then
    echo "Installing into ${prefix#"$ROOT"/}: $*" >&2
    rm -rf "$prefix"
    MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$BUILD/mamba} XDG_CACHE_HOME=$BUILD/cache \
      quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "$@" || return
    echo "$*" >"$prefix/.packages"
  fi
  echo "$prefix"
}

# conda-forge's PGXS names conda's compiler, and its headers need the older sysroot's xlocale.h.
CONDA_PLATFORM=linux-$(uname -m | sed 's/x86_64/64/')
CONDA_COMPILER=("gxx_$CONDA_PLATFORM" "sysroot_$CONDA_PLATFORM=2.17")

# conda_postgres VERSION: prints the pg_config of that PostgreSQL from conda-forge.
conda_postgres() {
  local prefix
  prefix=$(conda_env "postgresql-$1" "postgresql=$1" "${CONDA_COMPILER[@]}") || return
  echo "$prefix/bin/pg_config"
}

# Sets PG_CONFIG: the one given, else conda-forge's 18, else the one on PATH.
need_postgres() {
  if [[ -z ${PG_CONFIG:-} ]] && command -v micromamba >/dev/null; then
    PG_CONFIG=$(conda_postgres 18) || exit
  fi
  if ! PG_CONFIG=$(command -v "${PG_CONFIG:-pg_config}") ||
    [[ ! -x $("$PG_CONFIG" --bindir)/postgres || ! -f $("$PG_CONFIG" --includedir-server)/postgres.h ]]; then
    die "Install micromamba, or PostgreSQL 15 to 18 with its server headers and set PG_CONFIG."
  fi
  export PG_CONFIG
}

# Sets up the compiler and libraries of the programs outside the server: TOOLS is their prefix.
need_tools() {
  [[ -z ${TOOLS:-} ]] || return 0
  if command -v micromamba >/dev/null; then
    TOOLS=$(conda_env tools "${CONDA_COMPILER[@]}" pkg-config gtest icu libpq rocksdb lmdb \
      libhiredis valkey-server indicators nlohmann_json uriparser) || exit
    TOOLS_CXX=$TOOLS/bin/$(uname -m)-conda-linux-gnu-c++
    export PATH=$PATH:$TOOLS/bin
  else
    pkg-config --exists gtest icu-i18n ||
      die "Install micromamba, or pkg-config and the headers of GoogleTest and ICU."
    TOOLS=/usr TOOLS_CXX=${CXX:-c++}
  fi
  export TOOLS TOOLS_CXX
}

# need_debian_program PROGRAM PACKAGE: for what conda-forge lacks. Unless the program is installed,
# unpacks the package and its missing libraries, which takes no root. Fails without apt.
need_debian_program() {
  local dir=$BUILD/debian/$2 archive
  if ! command -v "$1" >/dev/null && [[ ! -x $dir/bin/$1 ]]; then
    command -v apt-get >/dev/null || return
    mkdir -p "$dir/bin"
    apt-get install --simulate --no-install-recommends "$2" |
      awk -v wanted="$2" '$1 == "Inst" && ($2 == wanted || $2 ~ /^lib/) { print $2 }' |
      (cd "$dir" && quietly xargs apt-get download "$2") || return
    for archive in "$dir"/*.deb; do dpkg-deb --extract "$archive" "$dir" || return; done
    printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' \
      "$dir/usr/lib:$dir/usr/lib/$(uname -m)-linux-gnu" "$(find "$dir/usr" -path "*bin/$1")" >"$dir/bin/$1"
    chmod +x "$dir/bin/$1"
  fi
  PATH=$PATH:$dir/bin
}

# need_node_module NAME VERSION: installs it from npm, where node will find it. Fails without npm.
need_node_module() {
  export NODE_PATH=$BUILD/npm/node_modules
  [[ -d $NODE_PATH/$1 ]] || quietly npm install --prefix "$BUILD/npm" --ignore-scripts "$1@$2"
}

# program NAME...: builds programs of test/programs.mk into $PROGRAMS.
export PROGRAMS=$BUILD/programs
program() {
  need_tools
  quietly make -s -j "$JOBS" -f test/programs.mk "${@/#/build/programs/}"
}

# need_locales NAME...: compiles glibc locales such as en_US.UTF-8 into a private LOCPATH.
# Fails on a system without the locale sources.
export LOCPATH=$BUILD/locales
need_locales() {
  local name
  [[ -d /usr/share/i18n/locales ]] || return
  mkdir -p "$LOCPATH"
  for name; do
    [[ -f $LOCPATH/$name/LC_COLLATE ]] || echo "$name"
  done | sed 's/\(.*\)\.\(.*\)/-i \1 -f \2 .\/&/' |
    (cd "$LOCPATH" && xargs -r -L 1 -P "$JOBS" localedef)
}
