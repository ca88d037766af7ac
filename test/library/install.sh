# shellcheck shell=bash
# Programs outside the checkout, built against what `make install-lib` put into $SCRATCH/library.

installed=$SCRATCH/library
new_database installed
descriptor=$(block sql docs/library.md | sql -f -)
strict=(-Wall -Wextra -Wpedantic -Werror)
# The suite's ICU is not the system's, and is newer than the compiler's own C library.
link=("-Wl,-rpath,$installed/lib" "-Wl,--allow-shlib-undefined")

outside() { cd "$(mktemp -d "$SCRATCH/outside.XXXX")" || return; }
flags_for() { PKG_CONFIG_PATH=$installed/lib/pkgconfig pkg-config "$@" schottky; }

# The C program of docs/library.md prints what that page says, for the descriptor that it makes.
prints_as_documented() {
  same "$(block output docs/library.md)" "$("$1" "$descriptor")"
}

with_pkg_config() {
  local flags
  outside
  block c docs/library.md >main.c
  read -ra flags < <(flags_for --cflags --libs)
  "${TOOLS_CXX%++}c" -std=c99 "${strict[@]}" main.c "${flags[@]}" "${link[@]}" -o main
  prints_as_documented ./main
}

with_cmake() {
  local cmake
  cmake=$(command -v cmake || echo "$(conda_env cmake cmake)/bin/cmake")
  outside
  block c docs/library.md >main.c
  block cmake docs/library.md >CMakeLists.txt
  CC=${TOOLS_CXX%++}c LDFLAGS=${link[1]} "$cmake" -B build -D CMAKE_PREFIX_PATH="$installed"
  "$cmake" --build build
  prints_as_documented build/main
}

# runs_cpp PAGE N [ARGUMENT...]
runs_cpp() {
  local flags
  outside
  block c++ "$1" "$2" >main.cpp
  read -ra flags < <(flags_for --cflags --libs)
  "$TOOLS_CXX" -std=c++20 -Wall -Wextra -Werror main.cpp "${flags[@]}" "${link[@]}" -o main
  ./main "${@:3}"
}

collated_example() {
  same "$(sql -c "CREATE COLLATION english (locale = 'en_US.UTF-8')" \
    -c "SELECT encode(schottky_key(42::bigint, 'Åsa'::text COLLATE english), 'hex')")" "$(runs_cpp docs/cpp.md 2)"
}

earlier_spelling() {
  outside
  printf '#include "%s"\n' kernel/schottky.h collation/{collator,glibc,icu}.h >main.cpp
  "$TOOLS_CXX" -std=c++20 -fsyntax-only -I "$installed/include/schottky" -isystem "$TOOLS/include" main.cpp
}

uninstalls() {
  make_library install-lib DESTDIR="$SCRATCH/staged" PREFIX=/opt/keys
  grep -x 'libdir=/opt/keys/lib' "$SCRATCH/staged/opt/keys/lib/pkgconfig/schottky.pc"
  make_library uninstall-lib DESTDIR="$SCRATCH/staged" PREFIX=/opt/keys
  same '' "$(find "$SCRATCH/staged" ! -type d)"
}

odd_prefixes() {
  local prefix="$SCRATCH/R&D | keys" flags unfit
  (umask 077 && make_library install-lib PREFIX="$prefix")
  same '' "$(find "$prefix" ! -perm -o=r)"
  # shellcheck disable=SC2162  # pkg-config escapes with backslashes
  read -a flags < <(installed=$prefix flags_for --cflags --libs)
  same "-I$prefix/include,-L$prefix/lib,-lschottky" "$(IFS=, && echo "${flags[*]}")"
  for unfit in relative "$SCRATCH/C#" "$SCRATCH/Ada's"; do
    fails_with 'must start with /' make_library install-lib DESTDIR="$SCRATCH/unfit/" PREFIX="$unfit"
  done
}

check "a C program builds with pkg-config" with_pkg_config
check "a C program builds with CMake" with_cmake
check "C++ in docs/library.md" runs_cpp docs/library.md 1 "$descriptor"
check "bounds in docs/cpp.md" runs_cpp docs/cpp.md 1
if need_locales en_US.UTF-8; then
  check "collated text in docs/cpp.md" collated_example
else
  skip "collated text in docs/cpp.md" "no locale sources"
fi
check "headers are also found without schottky/" earlier_spelling
check "DESTDIR, and uninstalling" uninstalls
check "odd prefixes, and a strict umask" odd_prefixes
