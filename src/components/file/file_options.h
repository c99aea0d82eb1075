#pragma once

#include <string>
#include <vector>

#include "components/file/file_writes.h"
#include "components/poll_schedule.h"
#include "engine/compiler.h"

namespace caravan {

struct FileOptions {
  // All but `none` also wait for the file to stop changing.
  enum class ReadLock : uint8_t {
    none,
    changed,
    marker_file,
    file_lock,
    rename,
    idempotent,
    idempotent_changed,
    idempotent_rename
  };

  std::string folder;
  std::string file_name;
  std::string done_file_name;
  std::string charset;
  bool makes_folders = true;

  FileExists exists = FileExists::replace;
  std::string move_existing;
  std::string append_chars;
  std::string permissions;
  bool flattens = false;
  bool allows_null = false;

  PollSchedule schedule;
  bool leaves = false;
  bool deletes = false;
  std::string move;
  std::string move_failed;
  std::string pre_move;
  std::optional<bool> idempotent;
  std::string idempotent_key;
  bool recursive = false;
  int min_depth = 0;
  int max_depth = 1000;
  bool includes_hidden = false;
  std::string include;
  std::string exclude;
  std::vector<std::string> include_extensions;
  std::vector<std::string> exclude_extensions;
  std::vector<std::string> ant_include;
  std::vector<std::string> ant_exclude;
  std::string filter;
  std::string sort_by;
  int per_poll = 0;
  bool sends_empty = false;
  bool must_exist = false;
  ReadLock read_lock = ReadLock::changed;
  Duration quiet_time = 1s;
  Duration min_age = 0ms;
  int64_t min_length = 0;
  Duration lock_timeout = 10s;
};

StepPtr file_producer(Compiler& compiler, const FileOptions& options);
ConsumerPtr file_consumer(Compiler& compiler, const FileOptions& options);

// A name that a route computed, as a path relative to the endpoint's folder. Throws if it leaves
// it.
std::string confined(std::string_view name, const std::string& folder);
// Sets the headers that the file language reads, for the file `name` within `folder`.
void describe_file(Map& headers, const std::string& folder, const std::string& name);
// Where `move`, `preMove`, `moveFailed` or `moveExisting` puts a file, by the rule `text`.
ExpressionPtr move_rule(Compiler& compiler, const std::string& text, const std::string& folder);
// The path of the marker that says that the file at `path` is complete.
std::string done_path(const std::string& pattern, std::string_view path);

}  // namespace caravan
