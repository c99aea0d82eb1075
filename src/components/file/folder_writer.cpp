#include "components/file/folder_writer.h"

#include "base/log.h"
#include "engine/lane.h"
#include "engine/runtime.h"
#include "flow/backoff.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {
namespace {

constexpr size_t most_queued_bytes = size_t{3} << 20;
constexpr size_t most_proven = 10'000;

}  // namespace

FileWrite& FolderWriter::write_for(const std::string& path, bool appends, bool awaited) {
  if (!runner_.pending()) runner_ = run();
  const auto joinable = [&](const FileWrite& write) { return write.waiting.empty() != awaited; };
  if (appends) {
    const bool is_last = !queued_.empty() && queued_.back().path == path;
    if (is_last && queued_.back().exists == FileExists::append && joinable(queued_.back()))
      return queued_.back();
    const auto [place, first] = last_append_.try_emplace(path, queued_.size());
    if (!first && joinable(queued_[place->second])) return queued_[place->second];
    place->second = queued_.size();
  } else {
    last_append_.erase(path);
  }
  FileWrite& write = queued_.emplace_back();
  if (appends && !spare_buffers_.empty()) {
    write.bytes = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
  }
  return write;
}

Task<> FolderWriter::account(size_t bytes) {
  queued_bytes_ += bytes;
  return queued_bytes_ < most_queued_bytes ? Task<>() : wait_for_room();
}

Task<> FolderWriter::wait_for_room() {
  while (queued_bytes_ >= most_queued_bytes) co_await taken_.wait();
}

Task<> FolderWriter::run() {
  const Lane::Busy busy;
  for (co_await yield(); !queued_.empty(); co_await breathe()) {
    writing_ = std::exchange(queued_, {});
    last_append_.clear();
    queued_bytes_ = 0;
    taken_.wake_all();

    // A write whose exchanges have gone on cannot fail them, so it is tried until it succeeds.
    for (Backoff backoff; !writing_.empty();) {
      co_await offload([this] { perform(writing_); });
      std::erase_if(writing_, [this](FileWrite& write) {
        if (write.failure && write.waiting.empty()) return false;
        for (Promise<>& promise : write.waiting)
          write.failure ? promise.fail(*write.failure) : promise.set();
        for (Ack& ack : write.acks) ack.done();
        if (write.failure || write.exists != FileExists::append) return true;
        if (proven_.size() >= most_proven) proven_.clear();
        proven_.insert(write.path);
        write.bytes.clear();
        if (spare_buffers_.size() < 2) spare_buffers_.push_back(std::move(write.bytes));
        return true;
      });
      if (writing_.empty()) break;
      log::warn("file", "trying again: {}", writing_.front().failure->message());
      co_await sleep(backoff.next());
    }
  }
}

Task<> FolderWriter::stop() {
  runner_ = {};
  size_t held = 0;
  for (auto* writes : {&writing_, &queued_}) {
    for (const FileWrite& write : std::exchange(*writes, {})) held += write.acks.size();
  }
  runtime_.count_unfinished("file", held, "not yet written");
  return {};
}

}  // namespace caravan
