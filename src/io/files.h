#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "caravan/value.h"
#include "io/descriptor.h"

// Blocking file operations. Each throws an os_error that names the path.
namespace caravan::files {

Descriptor open(const std::string& path, int flags, int mode = 0666);
void write_all(int descriptor, std::string_view bytes, std::string_view path);
void sync(int descriptor, std::string_view path);
// Makes the folder and those above it, durably.
void make_folders(const std::string& path);

// The first `size` bytes of an open file: in memory if they are few, and otherwise a stream, which
// stays readable when the file is moved or deleted.
Value content(Descriptor file, uint64_t size, const std::string& path);
// A whole file or pipe, such as a route file. Throws Code::bad_config.
std::string read_configuration(const std::string& path);

// `name` within `folder`, or `name` itself if it is absolute.
std::string join(std::string_view folder, std::string_view name);
// Without "." and, where they cancel, ".." parts. The current folder is ".".
std::string normal(std::string_view path);
std::string absolute(std::string_view path);
std::string_view parent(std::string_view path);
std::string_view base_name(std::string_view path);

}  // namespace caravan::files
