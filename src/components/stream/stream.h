#pragma once

#include <string>

#include "base/clock.h"
#include "engine/compiler.h"

namespace caravan {

struct StreamOptions {
  enum class Kind : uint8_t { in, out, err, file };

  Kind kind = Kind::out;
  std::string file_name;
  std::string charset;
  bool appends_newline = true;
  bool reads_lines = true;
  int group_lines = 0;
  std::string prompt;
  bool follows = false;
  Duration follow_delay = 100ms;
};

StepPtr stream_producer(Compiler& compiler, const StreamOptions& options);
ConsumerPtr stream_consumer(Compiler& compiler, const StreamOptions& options);

}  // namespace caravan
