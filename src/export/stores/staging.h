// Where an export to the file system is put together, and the few system calls that publish it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <thread>

namespace schottky::exporter {

// The staging directory's name within a store's own directory.
constexpr const char* kStagingName = "schottky-staging";

// An open file or directory.
class File {
 public:
  File(const std::filesystem::path& path, int flags);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }

  void sync() const;

 private:
  std::string path_;
  int descriptor_;
};

// A private directory, removed with its contents when done. Its lock keeps other exports out, and
// dies with the process, so what is found in an unlocked one was left by a killed run.
class Staging {
 public:
  // Also makes the directory's parent, if need be, and removes it again if it stays empty.
  // `recover` runs under the lock, before leftovers are removed.
  explicit Staging(const std::filesystem::path& directory,
                   const std::function<void()>& recover = {});
  ~Staging();

  std::filesystem::path operator/(const std::filesystem::path& name) const {
    return directory_ / name;
  }

  // Keeps syncing the staged files in the background, so that their final sync has little to do.
  void sync_ahead();

  // Makes the names in the parent directory durable.
  void sync_parent() const;

 private:
  std::filesystem::path directory_;
  bool made_parent_;
  File lock_;
  std::jthread syncer_;
};

}  // namespace schottky::exporter
