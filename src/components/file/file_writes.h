#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/task.h"
#include "caravan/value.h"
#include "flow/ack.h"

namespace caravan {

// What to do when the file is already there, in the order of Camel's fileExist.
enum class FileExists : uint8_t { replace, append, fail, ignore, move, try_rename };

// One write to one file. Appends that follow each other travel as one.
struct FileWrite {
  std::string path;
  FileExists exists = FileExists::replace;
  std::string moved_path;  // For FileExists::move.
  std::string done_path;   // An empty file to make afterwards.
  bool makes_folders = true;
  int mode = -1;

  Value stream;  // If not null, written before `bytes`.
  std::string bytes;

  std::optional<Error> failure;
  std::vector<Promise<>> waiting;
  std::vector<Ack> acks;  // Of exchanges that did not wait.
};

// Blocks until each write is synced or has its `failure` set. A file that is replaced appears whole
// or not at all, and a failed append is taken back.
void perform(std::span<FileWrite> writes);

}  // namespace caravan
