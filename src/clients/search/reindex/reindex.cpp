#include "clients/search/reindex/reindex.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "clients/search/reindex/checkpoint.h"
#include "clients/search/reindex/ends.h"
#include "flow/window.h"
#include "io/files.h"

namespace caravan::search {
namespace {

constexpr uint64_t most_slices = 4096;
// A slice that keeps failing for a reason other than an outage is not tried for ever.
constexpr int most_failures = 4;

// Small enough that a kill costs little, yet many pages long: the server fetches neighbouring
// documents several times faster than scattered ones, and the pages at a slice's edges are
// scattered.
uint64_t slices_for(uint64_t documents) {
  const uint64_t each = std::clamp<uint64_t>(documents / 5, 1000, 100'000);
  return std::min((documents + each - 1) / each, most_slices);
}

template <class T>
Task<T> about(std::string name, Task<T> task) {
  try {
    co_return co_await task;
  } catch (const Error& failure) {
    throw failure.during(name);
  }
}

class Copy {
 public:
  Copy(ReindexOptions options, ReindexProgress& progress,
       std::function<void(const Error&)> on_rejected)
      : options_(std::move(options)),
        progress_(progress),
        on_rejected_(std::move(on_rejected)),
        window_(SIZE_MAX, (options_.bulk.requests + 1) * options_.bulk.bytes) {
    const bool from_index = options_.from.place.find("://") != std::string::npos;
    const bool to_index = options_.to.place.find("://") != std::string::npos;
    if (!from_index && !to_index)
      throw Error(Code::bad_config, "one end must be an index, written as http://HOST:PORT/INDEX");
    source_ = from_index ? index_source(options_) : file_source(options_);
    target_ = to_index ? index_target(options_) : file_target(options_);
    progress_.from = source_->name;
    progress_.to = target_->name;
    const size_t key =
        std::hash<std::string>()(source_->name + "\n" + target_->name + "\n" + options_.query);
    state_path_ = files::join(options_.state_folder, fmt::format("{:016x}.json", key));
  }

  Task<> run() {
    co_await prepare();
    if (options_.dry_run) co_return;
    Task<> work = copy_and_prove();
    while (!co_await ends_within(work, std::min<Duration>(options_.longest_stall, 200ms)) &&
           !failure_) {
      if (Clock::now() - last_moved_ <= options_.longest_stall) continue;
      failure_ = error(Code::timeout, "nothing was copied for {}",
                       format_duration(options_.longest_stall));
    }
    if (failure_) throw failure_->hint("run the same command again to go on from here");
    work.get();
  }

 private:
  // One reading of one slice.
  struct Pass {
    uint64_t copied = 0;
    uint64_t rejected = 0;
    Tasks writes;
  };

  Task<> prepare() {
    survey_ = co_await about(source_->name, source_->survey());
    std::string identity = co_await about(target_->name, target_->identity());
    if (identity == survey_.identity)
      throw Error(Code::bad_config, "the source and the target are the same index");
    const auto saved = Checkpoint::load(state_path_);
    const bool resumes = saved && saved->ends == survey_.identity + " " + identity;
    progress_.total = survey_.documents;
    progress_.target_is_new = identity.empty() || (target_->appends() && !resumes);
    if (progress_.target_is_new && survey_.definition.is_null() && !target_->appends()) {
      throw error(Code::bad_config, "the indices of {} have different mappings", source_->name)
          .hint("create the target first, with the mappings that it should have");
    }
    if (resumes) {
      state_ = *saved;
      progress_.copied = progress_.resumed = state_.copied;
    }
    if (options_.dry_run) co_return;

    if (progress_.target_is_new) {
      co_await about("cannot create " + target_->name, target_->create(survey_.definition));
      identity = co_await about(target_->name, target_->identity());
    }
    target_->rewind(state_.target_mark);
    if (!resumes) {
      state_.ends = survey_.identity + " " + identity;
      state_.id_prefix = IdMaker().prefix();
      state_.slices = survey_.positions == 0 ? 0 : slices_for(survey_.documents);
      state_.width =
          state_.slices == 0 ? 0 : (survey_.positions + state_.slices - 1) / state_.slices;
      if (!progress_.target_is_new)
        state_.target_had = co_await about(target_->name, target_->count());
      state_.save(state_path_);
    }
    ids_.emplace(state_.id_prefix);
  }

  // The open-ended slice goes last, as it has the newest versions of what changed meanwhile.
  Task<> copy_and_prove() {
    last_moved_ = next_page_at_ = Clock::now();
    uint64_t readers =
        options_.readers > 0 ? options_.readers : std::min<uint64_t>(survey_.shards, 4);
    if (survey_.shards == 0 || target_->appends()) readers = 1;
    for (uint64_t number = 0; number < state_.slices; ++number) {
      if (state_.done.contains(number)) continue;
      co_await reading_.join(readers - 1);
      reading_.add(watched(read_slice(number)));
    }
    co_await reading_.join();
    co_await finishing_.join();
    co_await read_slice(state_.slices);
    co_await finishing_.join();
    if (failure_) co_return;

    const uint64_t in_source = co_await patiently([&] { return source_->count(); });
    progress_.in_target = co_await patiently([&] { return target_->count(); });
    ::unlink(state_path_.c_str());
    check_counts(in_source);
    if (progress_.rejected == 0) co_await about(target_->name, target_->publish());
  }

  void check_counts(uint64_t in_source) const {
    const uint64_t read = progress_.copied + progress_.rejected;
    if (in_source != read) {
      throw error(Code::corrupt, "{} documents were read, but the source now has {}", read,
                  in_source)
          .hint("stop what writes to the source, and copy it again");
    }
    if (progress_.in_target < progress_.copied ||
        progress_.in_target > progress_.copied + state_.target_had) {
      throw error(Code::corrupt, "{} documents were copied, but the target has {}",
                  progress_.copied, progress_.in_target)
          .hint("documents may share an id, or something else writes to the target");
    }
  }

  Task<uint64_t> patiently(std::function<Task<uint64_t>()> count) {
    Backoff backoff;
    for (int failures = 0;;) {
      try {
        co_return co_await count();
      } catch (const Error& failure) {
        if (failure.code() != Code::unavailable && ++failures == most_failures)
          throw failure.during("cannot count the documents");
      }
      co_await sleep(backoff.next());
    }
  }

  Task<> watched(Task<> task) {
    try {
      co_await task;
    } catch (const Error& failure) {
      if (!failure_) failure_ = failure;
    }
  }

  // Ends once the slice is read, so that the next can begin while its last pages are written.
  Task<> read_slice(uint64_t number) {
    Source::Slice slice{number * state_.width};
    if (number < state_.slices) slice.to = slice.from + state_.width;
    const size_t largest_page =
        options_.rate > 0 ? static_cast<size_t>(std::min(options_.rate / 10, 1e6)) + 1 : SIZE_MAX;
    Backoff backoff(200ms);
    for (int failures = 0;;) {
      auto pass = std::make_unique<Pass>();
      const auto pages = source_->read(slice, largest_page, *ids_);
      std::optional<Error> failure;
      try {
        co_await read_pages(*pages, *pass);
      } catch (const Error& thrown) {
        failure = thrown.during("cannot read " + source_->name);
      }
      co_await pages->close();
      if (!failure) co_return finishing_.add(watched(finish_slice(number, std::move(pass))));

      if (failure->code() != Code::unavailable && ++failures == most_failures) throw *failure;
      log::warn("reindex", "starting a slice again: {}", failure->message());
      co_await pass->writes.join();
      progress_.copied -= pass->copied;
      progress_.rejected -= pass->rejected;
      target_->rewind(state_.target_mark);
      co_await sleep(backoff.next());
    }
  }

  Task<> read_pages(Source::Pages& pages, Pass& pass) {
    for (;;) {
      co_await window_.room();
      std::optional<Page> page = co_await pages.next();
      if (!page) co_return;
      if (options_.rate > 0) co_await keep_pace(page->hits.size());
      pass.writes.add(watched(write_page(std::move(*page), pass)));
    }
  }

  Task<> keep_pace(size_t documents) {
    const std::chrono::duration<double> share(static_cast<double>(documents) / options_.rate);
    const auto now = Clock::now();
    next_page_at_ =
        std::max(next_page_at_, now - 100ms) + std::chrono::duration_cast<Clock::duration>(share);
    return sleep(next_page_at_ - now);
  }

  Task<> write_page(Page page, Pass& pass) {
    constexpr size_t overhead = 300;  // What a waiting write takes beyond its document.
    const size_t documents = page.hits.size();
    size_t bytes = 0;
    for (const Hit& hit : page.hits) bytes += hit.source.size() + overhead;
    const Window::Place place = window_.take(bytes);
    const std::vector<Error> refused = co_await target_->write(std::move(page.hits));

    page.faults.insert(page.faults.end(), refused.begin(), refused.end());
    for (const Error& fault : page.faults) on_rejected_(fault);
    pass.copied += documents - refused.size();
    pass.rejected += page.faults.size();
    progress_.copied += documents - refused.size();
    progress_.rejected += page.faults.size();
    last_moved_ = Clock::now();
  }

  // A slice with rejected documents is not saved as done, so that a later run names them too.
  Task<> finish_slice(uint64_t number, std::unique_ptr<Pass> pass) {
    co_await pass->writes.join();
    if (failure_ || pass->rejected > 0 || number == state_.slices) co_return;
    state_.done.insert(number);
    state_.copied += pass->copied;
    state_.target_mark = target_->mark();
    state_.save(state_path_);
  }

  ReindexOptions options_;
  ReindexProgress& progress_;
  std::function<void(const Error&)> on_rejected_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<Target> target_;
  Source::Survey survey_;
  std::string state_path_;
  Checkpoint state_;
  std::optional<IdMaker> ids_;
  Window window_;
  Clock::time_point last_moved_;
  Clock::time_point next_page_at_;
  std::optional<Error> failure_;
  Tasks finishing_;
  Tasks reading_;
};

}  // namespace

Task<> reindex(ReindexOptions options, ReindexProgress& progress,
               std::function<void(const Error&)> on_rejected) {
  Copy copy(std::move(options), progress, std::move(on_rejected));
  co_await copy.run();
}

}  // namespace caravan::search
