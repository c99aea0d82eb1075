#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "base/charset.h"
#include "base/error.h"
#include "base/text.h"
#include "components/stream/stream.h"
#include "engine/inlet.h"
#include "engine/lane.h"
#include "engine/runtime.h"
#include "io/files.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {
namespace {

constexpr size_t longest_line = size_t{64} << 20;

class StreamConsumer final : public Consumer {
 public:
  StreamConsumer(Runtime& runtime, StreamOptions options)
      : runtime_(runtime), options_(std::move(options)) {}

  Task<> start() override {
    if (!options_.file_name.empty()) file_ = files::open(options_.file_name, O_RDONLY);
    return {};
  }

  Task<> run(Inlet& inlet) override {
    inlet_ = &inlet;
    for (bool ended = false; !ended;) {
      const Bytes piece = co_await read();
      ended = piece.empty();
      // What has been read is kept nowhere else, so it still runs when this task is cancelled.
      sender_ = ended ? send_rest() : send_lines(piece);
      co_await sender_;
    }
  }

  Task<> stop() override {
    sender_ = {};
    if (!runtime_.has_had_enough())
      runtime_.count_unfinished("stream", group_.size() + std::ranges::count(rest_, '\n'), "read");
    return {};
  }

 private:
  // Past --max-messages there will never be room, and the rest is not wanted.
  Task<> send_lines(Bytes piece) {
    const Lane::Busy busy;
    piece_ = std::move(piece);
    rest_ = piece_;
    for (size_t end = 0;
         options_.reads_lines && (end = rest_.find('\n')) != std::string_view::npos;) {
      if (runtime_.has_had_enough()) co_return;
      if (!inlet_->has_room()) co_await inlet_->room();
      send(*inlet_, partial_.empty() ? piece_.slice(rest_.substr(0, end))
                                     : Bytes(std::move(partial_.append(rest_, 0, end))));
      partial_.clear();
      rest_.remove_prefix(end + 1);
    }
    partial_ += std::exchange(rest_, "");
    if (partial_.size() > longest_line) {
      throw error(Code::bad_message, "line {} is longer than the limit of {} MiB", lines_ + 1,
                  longest_line >> 20);
    }
  }

  Task<> send_rest() {
    if ((partial_.empty() && group_.empty()) || runtime_.has_had_enough()) co_return;
    const Lane::Busy busy;
    co_await inlet_->room();
    if (!partial_.empty()) send(*inlet_, Bytes(std::exchange(partial_, {})));
    if (!group_.empty()) submit(*inlet_, std::exchange(group_, {}));
  }

  // Empty at the end.
  Task<Bytes> read() {
    const int descriptor = file_ ? file_.get() : STDIN_FILENO;
    if (!options_.prompt.empty() && ::isatty(descriptor) != 0)
      files::write_all(STDERR_FILENO, options_.prompt, "the prompt");
    for (;;) {
      co_await readable(descriptor);
      char* data = nullptr;
      const Bytes buffer = Bytes::allocate(size_t{64} << 10, data);
      const ssize_t count = ::read(descriptor, data, buffer.size());
      if (count < 0 && errno != EINTR && errno != EAGAIN)
        throw os_error(errno, "cannot read the input");
      if (count > 0 || (count == 0 && !options_.follows))
        co_return buffer.slice(0, count).compact();
      co_await sleep(std::max(options_.follow_delay, 1ms));
    }
  }

  void send(Inlet& inlet, Bytes line) {
    if (lines_++ == 0 && line.view().starts_with("\xEF\xBB\xBF")) line = line.slice(3);
    if (options_.reads_lines && line.view().ends_with('\r')) line = line.slice(0, line.size() - 1);
    if (options_.reads_lines && trim(line).empty()) return;
    Value text = Value::text(std::move(line));
    if (!options_.charset.empty())
      text = Value::text(recode(text, options_.charset, "UTF-8").to_bytes());
    if (options_.group_lines == 0) return submit(inlet, std::move(text));
    group_.push_back(std::move(text));
    if (group_.size() == static_cast<size_t>(options_.group_lines))
      submit(inlet, std::exchange(group_, {}));
  }

  void submit(Inlet& inlet, Value body) {
    headers_.set(Bytes::fixed("CamelStreamIndex"), sent_++);
    inlet.submit({std::move(body), headers_}, {});
  }

  Runtime& runtime_;
  StreamOptions options_;
  Descriptor file_;
  Inlet* inlet_ = nullptr;
  Bytes piece_;
  std::string_view rest_;
  std::string partial_;
  uint64_t lines_ = 0;
  uint64_t sent_ = 0;
  List group_;
  Map headers_ = Map::ignoring_case();
  Task<> sender_;
};

}  // namespace

ConsumerPtr stream_consumer(Compiler& compiler, const StreamOptions& options) {
  return std::make_shared<StreamConsumer>(compiler.runtime(), options);
}

}  // namespace caravan
