# shellcheck shell=bash
# What the library's tests and benchmark share.
# shellcheck source=test/lib.sh
source test/lib.sh
need_tools

# make_library GOAL [VARIABLE=VALUE...]: with the tools' compiler and ICU, and with no PostgreSQL.
make_library() {
  quietly make -j "$JOBS" "$@" PG_CONFIG=false CXX="$TOOLS_CXX" LIB_DEPENDENCIES="$TOOLS" WERROR=-Werror
}

# block LANGUAGE PAGE [N]: the contents of the page's Nth fenced block of that language.
block() {
  awk -v fence="\`\`\`$1" -v wanted="${3:-1}" \
    '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' "$ROOT/$2"
}
