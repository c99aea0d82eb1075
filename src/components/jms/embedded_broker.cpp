#include "components/jms/embedded_broker.h"

#include "engine/lane.h"
#include "engine/runtime.h"

namespace caravan::jms {

class EmbeddedBroker::LocalFeed final : public Feed {
 public:
  LocalFeed(EmbeddedBroker& owner, const FeedOptions& options)
      : owner_(owner), session_(owner.session(options.client_id)), prefetch_(options.prefetch) {
    consumer_ = session_.subscribe({
        .destination = options.destination,
        .selector = options.selector,
        .prefetch = options.prefetch,
        .durable_name = options.durable_name,
        .exclusive = options.exclusive,
        .no_local = options.no_local,
        .deliver = [this](const broker::Delivery& delivery) { receive(delivery); },
        .ready = [this] { return inbox_bytes_ < most_bytes; },
        .caught_up = [this] { drained_at_ = asked_at_; },
    });
  }

  ~LocalFeed() override {
    for (const broker::Delivery& delivery : inbox_) consumer_->release(delivery.tag, false);
  }

  Task<> arrival() override {
    while (inbox_.empty()) co_await arrived_.wait();
  }

  std::optional<broker::Delivery> take() override {
    if (inbox_.empty()) return std::nullopt;
    broker::Delivery delivery = std::move(inbox_.front());
    inbox_.pop_front();
    const bool was_full = inbox_bytes_ >= most_bytes;
    inbox_bytes_ -= delivery.message->body.size();
    if (was_full) consumer_->resume();
    return delivery;
  }

  bool is_starved() const override { return inbox_.empty() && unsettled_ >= prefetch_; }

  // The broker is asked afresh after each change, and answers through caught_up.
  bool is_drained() override {
    if (!inbox_.empty() || !owner_.idle()) return false;
    const uint64_t now = owner_.changes_ + received_;
    if (drained_at_ == now) return true;
    asked_at_ = now;
    consumer_->resume();
    return false;
  }

  Task<> commit(uint64_t tag, std::vector<broker::Message> sends) override {
    if (!sends.empty()) return commit_sends(tag, std::move(sends));
    consumer_->ack(tag);
    --unsettled_;
    return {};
  }

  Task<> dead_letter(uint64_t tag, std::string cause) override {
    --unsettled_;
    ++owner_.changes_;
    return consumer_->reject(tag, std::move(cause));
  }

 private:
  static constexpr size_t most_bytes = size_t{8} << 20;

  void receive(const broker::Delivery& delivery) {
    ++unsettled_;
    ++received_;
    inbox_.push_back(delivery);
    inbox_bytes_ += delivery.message->body.size();
    arrived_.wake_all();
  }

  Task<> commit_sends(uint64_t tag, std::vector<broker::Message> sends) {
    broker::Transaction transaction(session_);
    for (broker::Message& message : sends) transaction.send(std::move(message));
    transaction.ack(*consumer_, tag);
    // A plain move must not wait behind producers that lack room: it may be what makes some.
    if (!commits_.empty() || (transaction.needs_room() && !owner_.broker_->has_room())) {
      Turns::Ticket turn(commits_);
      co_await turn;
      if (transaction.needs_room()) co_await owner_.broker_->room();
    }
    const broker::Mark mark = transaction.post();
    --unsettled_;
    ++owner_.changes_;
    co_await owner_.broker_->sync(mark);
  }

  EmbeddedBroker& owner_;
  broker::Session& session_;
  size_t prefetch_;
  size_t unsettled_ = 0;
  std::deque<broker::Delivery> inbox_;
  size_t inbox_bytes_ = 0;
  uint64_t received_ = 0;
  std::optional<uint64_t> asked_at_;
  std::optional<uint64_t> drained_at_;
  Signal arrived_;
  Turns commits_;
  std::unique_ptr<broker::Consumer> consumer_;
};

std::shared_ptr<EmbeddedBroker> EmbeddedBroker::find(Compiler& compiler) {
  return compiler.shared<EmbeddedBroker>(
      "", [&] { return std::make_shared<EmbeddedBroker>(compiler.runtime()); });
}

Task<> EmbeddedBroker::start() {
  const Settings& settings = runtime_.settings();
  server_ = std::make_unique<broker::Server>(broker::ServerOptions{
      .listen = settings.listen,
      .users_file = settings.users_file,
      .allow_anonymous = settings.allows_anonymous,
      .tls = {settings.tls_certificate, settings.tls_key, settings.tls_client_authority}});
  // An earlier run may have left messages to replay.
  const store::DataDirectory& data = runtime_.data_directory();
  const bool has_past = ::access((data.path() + "/journal").c_str(), F_OK) == 0 &&
                        (data.is_locked() || !data.is_in_use());
  if (required_ || has_past || !settings.listen.empty()) co_await admission(false);
}

Task<> EmbeddedBroker::open() {
  store::DataDirectory& data = runtime_.data_directory();
  data.create();
  broker_ = co_await broker::Broker::open(data.open_journal());
  server_->start(*broker_, data);
  opened.wake_all();
}

Task<> EmbeddedBroker::admission(bool needs_room) {
  if (is_open() && !needs_room) co_return;
  Turns::Ticket turn(entrance_);
  co_await turn;
  if (!is_open()) co_await open();
  if (needs_room) co_await broker_->room();
}

broker::Session& EmbeddedBroker::session(const std::string& client_id) {
  broker::Session& found = sessions_.try_emplace(client_id, *broker_).first->second;
  if (found.client_id() != client_id) found.set_client_id(client_id);
  return found;
}

Task<> EmbeddedBroker::send(broker::Message message, const Ack* share) {
  if (!admits(true)) co_await admission(true);
  const broker::Mark mark = session().post(std::move(message));
  ++changes_;
  if (broker_->is_synced(mark)) co_return;
  if (share == nullptr) co_return co_await broker_->sync(mark);

  if (unsynced_.empty() || !unsynced_.back().second.same_source(*share) || !*share)
    unsynced_.emplace_back(mark, share->share());
  unsynced_.back().first = mark;
  if (!releaser_.pending()) releaser_ = release_when_synced();
}

Task<> EmbeddedBroker::release_when_synced() {
  const Lane::Busy busy;
  try {
    while (!unsynced_.empty()) {
      co_await broker_->sync(unsynced_.front().first);
      while (!unsynced_.empty() && broker_->is_synced(unsynced_.front().first)) {
        Ack ack = std::move(unsynced_.front().second);
        unsynced_.pop_front();
        ack.done();
      }
    }
  } catch (const Error& failure) {
    runtime_.count_failure("broker", failure, "");
    runtime_.count_unfinished("broker", std::exchange(unsynced_, {}).size(), "not stored");
  }
}

Task<std::unique_ptr<Feed>> EmbeddedBroker::subscribe(FeedOptions options) {
  co_await admission(false);
  co_return std::make_unique<LocalFeed>(*this, options);
}

Task<broker::Destination> EmbeddedBroker::create_temporary_queue() {
  co_await admission(false);
  co_return session().create_temporary();
}

bool EmbeddedBroker::idle() const {
  return !is_open() || broker_->has_failed() || broker_->is_synced(broker_->mark());
}

Task<> EmbeddedBroker::stop() {
  releaser_ = {};
  runtime_.count_unfinished("broker", std::exchange(unsynced_, {}).size(), "not yet stored");
  server_.reset();
  sessions_.clear();
  if (const auto closing = std::move(broker_)) co_await closing->close();
}

}  // namespace caravan::jms
