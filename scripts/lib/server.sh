# shellcheck shell=bash
# Private servers: a staged copy of PostgreSQL with the extension, and clusters on unix sockets.
# All of it lives in $SCRATCH, which scripts/with-server makes and removes.

# shellcheck source=scripts/lib/toolchain.sh
source "$(dirname "${BASH_SOURCE[0]}")/toolchain.sh"

# as_server_user COMMAND...: PostgreSQL refuses to run as root, so root runs it as nobody, with
# the least capability that lets it read a checkout in a closed folder such as /root.
# $SERVER_PRELOAD names a library to load into the server's programs, and into no others.
as_server_user() {
  [[ -z ${SERVER_PRELOAD:-} ]] || set -- env "LD_PRELOAD=$SERVER_PRELOAD" "$@"
  if ((EUID != 0)); then
    "$@"
    return
  fi
  local capability drop
  for capability in '' dac_read_search dac_override; do
    drop=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    [[ -z $capability ]] || drop+=(--securebits +no_setuid_fixup
      --inh-caps "+$capability" --ambient-caps "+$capability")
    if "${drop[@]}" test -r "$ROOT/Makefile" -a -r "$PG_CONFIG" 2>/dev/null; then break; fi
  done
  (cd "$SCRATCH" && "${drop[@]}" "$@")
}

# extension_dir: prints where the extension is built for $PG_CONFIG and $EXTRA_CXXFLAGS.
# $EXTENSION_DIR names a tree that is built already.
extension_dir() {
  echo "${EXTENSION_DIR:-$BUILD/extension/$(cksum <<<"$PG_CONFIG ${EXTRA_CXXFLAGS:-}" | cut -d ' ' -f 1)}"
}

# Builds the extension in a copy of the sources, so that each server has its own object files.
build_extension() {
  local dir
  dir=$(extension_dir)
  mkdir -p "$dir"
  find "$dir" -type f ! -name '*.[od]' ! -name '*.so' -delete
  find Makefile schottky.control sql expected src test/data -type f ! -name '*.[od]' -print0 |
    xargs -0 cp --parents --preserve=timestamps --target-directory "$dir"
  [[ -f $dir/schottky.so ]] || echo "Building the extension for $("$PG_CONFIG" --version)" >&2
  quietly make -s -C "$dir" -j "$JOBS" PG_CONFIG="$PG_CONFIG" WERROR="-Werror ${EXTRA_CXXFLAGS:-}"
}

# install_extension STAGE: installs what is built into a staged copy of the server.
# conda-forge's builds keep looking in their own environment. 18 can be told of other
# folders; an older one needs the extension installed there.
install_extension() {
  local install=(make -C "$(extension_dir)" install PG_CONFIG="$PG_CONFIG")
  quietly "${install[@]}" DESTDIR="$1" || return
  if ! has_extension_paths && [[ -d $("$PG_CONFIG" --bindir)/../conda-meta ]]; then
    quietly "${install[@]}"
  fi
}
has_extension_paths() { [[ $("$PG_CONFIG" --version) > "PostgreSQL 18" ]]; }

# stage_server: copies the server of $PG_CONFIG into $SCRATCH, adds the extension, and prints
# the copy's bin folder. A server finds its files relative to its binary, so the original
# installation is left alone.
stage_server() {
  local stage bindir folder program
  [[ -n ${EXTENSION_DIR:-} ]] || build_extension || return
  stage=$(mktemp -d "$SCRATCH/stage.XXXX")
  chmod 755 "$stage"
  bindir=$("$PG_CONFIG" --bindir)
  install_extension "$stage" || return
  mkdir -p "$stage$bindir"
  for program in postgres initdb pg_ctl; do cp "$bindir/$program" "$stage$bindir/"; done
  for folder in "$bindir" "$("$PG_CONFIG" --sharedir)" "$("$PG_CONFIG" --pkglibdir)"; do
    # Some versions of cp count a file that it leaves alone as a failure.
    cp -rsn "$folder/." "$stage$folder/" 2>/dev/null || true
  done
  touch "$stage$bindir/stage.conf"
  if has_extension_paths; then
    printf '%s\n' "extension_control_path = '$stage$("$PG_CONFIG" --sharedir):\$system'" \
      "dynamic_library_path = '$stage$("$PG_CONFIG" --pkglibdir):\$libdir'" >"$stage$bindir/stage.conf"
  fi
  echo "$stage$bindir"
}

# Each cluster's folder is also its socket folder, so PGHOST=$SCRATCH/NAME reaches it.
# These three use the binaries in $SERVER_BIN.

# cluster_create NAME [INITDB OPTION...]
cluster_create() {
  local dir=$SCRATCH/$1
  shift
  quietly as_server_user "$SERVER_BIN/initdb" -D "$dir" -U postgres -A trust --no-sync \
    -E UTF8 --locale C "$@" || return
  printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$dir'" "fsync = off" \
    "timezone = 'UTC'" "include = '$SERVER_BIN/stage.conf'" >>"$dir/postgresql.conf"
}

# cluster_start NAME [SERVER OPTIONS]
cluster_start() {
  quietly as_server_user "$SERVER_BIN/pg_ctl" start -D "$SCRATCH/$1" -l "$SCRATCH/$1.log" \
    -o "${2:-}" || { cat "$SCRATCH/$1.log" >&2 && return 1; }
}

# cluster_stop NAME
cluster_stop() {
  quietly as_server_user "$SERVER_BIN/pg_ctl" stop -D "$SCRATCH/$1" -m fast
}

# remove_other_clusters: all but "main", so that the next suite can use any name. Their logs stay.
remove_other_clusters() {
  local marker
  for marker in "$SCRATCH"/*/PG_VERSION; do
    [[ $marker != "$SCRATCH/main/PG_VERSION" ]] || continue
    as_server_user "$SERVER_BIN/pg_ctl" stop -D "${marker%/*}" -m immediate &>/dev/null || true
    rm -rf "${marker%/*}"
  done
}
