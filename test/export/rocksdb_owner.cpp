// Another program's RocksDB database, with a merge operator that only this program has.
//   rocksdb_owner DIRECTORY plain|merging [write]
// Prints how many keys of its own it finds. With `write` it first adds some, which stay in the log.
#include <rocksdb/c.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

void require_success(const char* error) {
  if (error == nullptr) return;
  std::fprintf(stderr, "rocksdb_owner: %s\n", error);
  std::exit(1);
}

// Every merge gives an empty value.
rocksdb_mergeoperator_t* make_merge_operator() {
  return rocksdb_mergeoperator_create(
      nullptr, [](void*) {},
      [](void*, const char*, size_t, const char*, size_t, const char* const*, const size_t*, int,
         unsigned char* success, size_t* size) {
        *success = 1;
        *size = 0;
        return static_cast<char*>(std::malloc(1));
      },
      [](void*, const char*, size_t, const char* const*, const size_t*, int, unsigned char* success,
         size_t* size) -> char* {
        *success = 0;
        *size = 0;
        return nullptr;
      },
      nullptr, [](void*) { return "OwnersMerge"; });
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool merges = arguments.at(1) == "merging";
  rocksdb_options_t* options = rocksdb_options_create();
  rocksdb_options_set_create_if_missing(options, 1);
  rocksdb_options_set_create_missing_column_families(options, 1);
  if (merges) rocksdb_options_set_merge_operator(options, make_merge_operator());

  const std::array<const char*, 2> names = {"default", "schottky"};
  const std::array<const rocksdb_options_t*, 2> family_options = {options, options};
  std::array<rocksdb_column_family_handle_t*, 2> families{};
  char* error = nullptr;
  rocksdb_t* db = rocksdb_open_column_families(options, arguments[0].c_str(), 2, names.data(),
                                               family_options.data(), families.data(), &error);
  require_success(error);

  const rocksdb_writeoptions_t* writing = rocksdb_writeoptions_create();
  for (int i = 0; arguments.size() > 2 && i < 1000; ++i) {
    const std::string key = "q" + std::to_string(i);
    const auto write = merges && i == 0 ? rocksdb_merge : rocksdb_put;
    write(db, writing, key.data(), key.size(), "v", 1, &error);
    require_success(error);
  }

  int count = 0;
  rocksdb_iterator_t* rows = rocksdb_create_iterator(db, rocksdb_readoptions_create());
  for (rocksdb_iter_seek(rows, "q", 1); rocksdb_iter_valid(rows) != 0; rocksdb_iter_next(rows)) {
    ++count;
  }
  std::printf("%d\n", count);
  rocksdb_iter_destroy(rows);
  for (auto* family : families) rocksdb_column_family_handle_destroy(family);
  rocksdb_close(db);
}
