#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The few file operations that the local store uses, replaceable so that tests can cut the power.
// They block, may be called from any thread, and throw Error.
namespace caravan::store {

class File {
 public:
  virtual ~File() = default;
  virtual uint64_t size() = 0;
  // Fewer bytes than asked for only at the end of the file.
  virtual size_t read(uint64_t offset, std::span<char> into) = 0;
  virtual void write(uint64_t offset, std::span<const std::string_view> pieces) = 0;
  // Sets aside disk space, so that no write within `size` finds the disk full.
  virtual void allocate(uint64_t size) = 0;
  virtual void sync() = 0;
};

class Folder {
 public:
  virtual ~Folder() = default;
  virtual std::string path_of(const std::string& name) const = 0;
  // Empty if the folder does not exist yet.
  virtual std::vector<std::string> list() = 0;
  virtual std::unique_ptr<File> open(const std::string& name) = 0;
  // Opens the file, making it and the folder if need be.
  virtual std::unique_ptr<File> create(const std::string& name) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void remove(const std::string& name) = 0;
  // Makes created, renamed and removed names durable.
  virtual void sync() = 0;
};

// `before_creating` is called before each file is made.
std::unique_ptr<Folder> disk_folder(std::string path, std::function<void()> before_creating = {});

}  // namespace caravan::store
