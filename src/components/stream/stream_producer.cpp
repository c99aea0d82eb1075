#include <unistd.h>

#include "base/charset.h"
#include "components/stream/stream.h"
#include "engine/lane.h"
#include "engine/plan.h"
#include "engine/runtime.h"
#include "flow/turns.h"
#include "io/files.h"
#include "io/loop.h"

namespace caravan {
namespace {

// Standard output or error. An exchange leaves its bytes and a share of its ack here and goes on,
// so a slow reader costs it nothing until the buffer is full.
class Output final : public Service {
 public:
  Output(Runtime& runtime, int descriptor) : runtime_(runtime), descriptor_(descriptor) {}

  bool has_room() const { return queued_.size() < size_t{1} << 20 && entrance.empty(); }
  Task<> room() {
    while (queued_.size() >= size_t{1} << 20) co_await taken_.wait();
  }

  void write(std::string_view bytes, const Ack& ack) {
    if (broken_) throw Error(Code::stopped, "the output is closed");
    queued_ += bytes;
    if (acks_.empty() || !acks_.back().same_source(ack)) acks_.push_back(ack.share());
    if (!writer_.pending()) writer_ = run();
  }

  Task<> stop() override {
    writer_ = {};
    runtime_.count_unfinished("stream", std::exchange(acks_, {}).size(), "not yet written");
    return {};
  }

  Turns entrance;

 private:
  Task<> run() {
    const Lane::Busy busy;
    try {
      for (co_await yield(); !acks_.empty();) {
        writing_.clear();
        writing_.swap(queued_);
        std::vector<Ack> acks = std::exchange(acks_, {});
        taken_.wake_all();
        co_await offload([this] { files::write_all(descriptor_, writing_, "the output"); });
        for (Ack& ack : acks) ack.done();
      }
    } catch (const Error& failure) {
      // Nobody is reading, as after `| head`: what is unwritten stays with its source.
      broken_ = true;
      queued_.clear();
      acks_.clear();
      taken_.wake_all();
      runtime_.count_failure("stream", failure, "");
      runtime_.request_stop();
    }
  }

  Runtime& runtime_;
  int descriptor_;
  std::string queued_;
  std::string writing_;
  std::vector<Ack> acks_;
  bool broken_ = false;
  Signal taken_;
  Task<> writer_;
};

struct StreamProducer final : Step {
  Task<> process(Exchange& exchange) override {
    if (exchange.body.is_null()) return {};
    const Value content = charset.empty() ? exchange.body : recode(exchange.body, "UTF-8", charset);
    const Ack& ack = exchange.progress.unit->ack;
    if (content.stream() != nullptr || !output->has_room()) return write_in_turn(content, ack);
    output->write(content.to_bytes(), ack);
    output->write(ending, ack);
    return {};
  }

  Task<> write_in_turn(Value content, const Ack& ack) const {
    Turns::Ticket turn(output->entrance);
    co_await turn;
    const auto reader = content.read();
    for (Bytes piece; !(piece = reader->next()).empty();) {
      co_await output->room();
      output->write(piece, ack);
    }
    output->write(ending, ack);
  }

  std::shared_ptr<Output> output;
  std::string charset;
  std::string_view ending;
};

}  // namespace

StepPtr stream_producer(Compiler& compiler, const StreamOptions& options) {
  const int descriptor = options.kind == StreamOptions::Kind::out ? STDOUT_FILENO : STDERR_FILENO;
  auto producer = std::make_shared<StreamProducer>();
  producer->output = compiler.shared<Output>(std::to_string(descriptor), [&] {
    return std::make_shared<Output>(compiler.runtime(), descriptor);
  });
  producer->charset = options.charset;
  producer->ending = options.appends_newline ? "\n" : "";
  return producer;
}

}  // namespace caravan
