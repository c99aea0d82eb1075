#include "clients/hazelcast/client.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "clients/hazelcast/data.h"
#include "flow/backoff.h"
#include "io/timer.h"

namespace caravan::hazelcast {
namespace {

constexpr uint32_t cluster_view_request = 0x000300;
constexpr uint32_t members_event = 0x000302;
constexpr uint32_t partitions_event = 0x000303;
constexpr int most_resends = 8;

Uuid uuid_at(std::string_view bytes, size_t index) {
  binary::LittleReader in(bytes);
  Uuid id{};
  in.bytes(index * id.size());
  std::ranges::copy(in.bytes(id.size()), id.begin());
  return id;
}

}  // namespace

class Client::Registration final : public Subscription {
 public:
  Registration(Client& client, std::string name, Request request, uint32_t removal,
               Member::Listener listener)
      : client_(client),
        name_(std::move(name)),
        request_(std::move(request)),
        removal_(removal),
        listener_(std::make_shared<Member::Listener>(std::move(listener))) {}

  ~Registration() override {
    if (!member_) return;
    member_->forget_listener(correlation_);
    (void)member_->call(Request(removal_).fixed(id_).add(name_));
  }

  Task<> start() {
    co_await enter();
    keeper_ = keep();
  }

 private:
  Task<> enter() {
    const auto member = co_await client_.member_for(name_);
    Message reply =
        co_await member->call(request_, -1, [listener = std::weak_ptr(listener_)](Message& event) {
          if (const auto alive = listener.lock()) (*alive)(event);
        });
    member_ = member;
    correlation_ = reply.correlation();
    id_ = reply.fixed_uuid();
  }

  Task<> keep() {
    for (Backoff backoff;;) {
      while (member_->is_open()) co_await client_.disconnected_.wait();
      try {
        co_await enter();
        log::info("hazelcast", "listening to {} again", name_);
        backoff.reset();
        continue;
      } catch (const Error& failure) {
        log::warn("hazelcast", "cannot listen to {}, trying again: {}", name_, failure.message());
      }
      co_await sleep(backoff.next());
    }
  }

  Client& client_;
  std::string name_;
  Request request_;
  uint32_t removal_;
  std::shared_ptr<Member::Listener> listener_;
  std::shared_ptr<Member> member_;
  int64_t correlation_ = 0;
  Uuid id_{};
  Task<> keeper_;
};

Client::Client(ClientOptions options) : options_(std::move(options)) {}

Client::~Client() { close(); }

void Client::close() {
  tasks_.cancel();
  lose("");
  lost_.clear();
}

Member::Hooks Client::hooks() {
  return {[this](const std::string& reason) { lose(reason); }, options_.pace};
}

// Any loss ends all connections, so that the client always has one view of one cluster.
void Client::lose(const std::string& reason) {
  if (!first_) return;
  if (!reason.empty()) log::warn("hazelcast", "{}", reason);
  first_ = nullptr;
  owners_.clear();
  view_.clear();
  for (const auto& [id, member] : std::exchange(members_, {})) {
    if (member) lost_.emplace_back(member)->retire();
  }
  disconnected_.wake_all();
}

// Callers that queue behind an attempt share its outcome.
Task<> Client::connect() {
  const uint64_t seen = attempts_;
  Turns::Ticket turn(connecting_);
  co_await turn;
  if (first_) co_return;
  if (attempts_ != seen && refusal_) throw *refusal_;

  std::erase_if(lost_, [](const auto& member) { return member->is_closed(); });
  refusal_.reset();
  id_ = new_uuid();
  std::vector<Address> addresses = options_.members;
  for (const Address& address : known_) {
    if (std::ranges::find(addresses, address) == addresses.end()) addresses.push_back(address);
  }
  std::optional<Error> refusal;
  for (const Address& address : addresses) {
    try {
      const auto member = co_await Member::open(address, options_.cluster, id_, hooks());
      first_ = members_[member->id()] = member;
      const Request watch(cluster_view_request);
      co_await member->call(watch, -1, [this](Message& event) { take_view(event); });
      break;
    } catch (const Error& failure) {
      lose("");
      if (!refusal || failure.code() == Code::denied) refusal = failure;
    }
  }
  ++attempts_;
  if (first_) co_return;
  if (!refusal) refusal = Error(Code::unavailable, "the connection was lost at once");
  refusal_ = refusal->code() == Code::denied
                 ? *refusal
                 : error(Code::unavailable, "Hazelcast cluster '{}' is unreachable: {}",
                         options_.cluster, refusal->message());
  throw *refusal_;
}

Task<> Client::connect_to(Uuid member, Address address) {
  const Uuid client = id_;
  try {
    auto opened = co_await Member::open(address, options_.cluster, client, hooks());
    if (first_ && client == id_ && opened->id() == member) members_[member] = std::move(opened);
  } catch (const Error& failure) {
    log::debug("hazelcast", "{} is reached through another member: {}", address.str(),
               failure.message());
  }
}

void Client::take_view(Message& event) {
  if (!first_) return;
  if (event.type() == members_event) {
    known_.clear();
    view_.clear();
    for (event.begin(); !event.ends(); event.skip_to_end()) {
      event.begin();
      const Uuid id = uuid_at(event.next(), 0);
      event.begin();
      const auto port = binary::LittleReader(event.next()).get<int32_t>();
      const Address& address =
          known_.emplace_back(Address{event.next().str(), static_cast<uint16_t>(port)});
      event.skip_to_end();
      view_.insert(id);
      if (members_.emplace(id, nullptr).second) tasks_.add(connect_to(id, address));
    }
  } else if (event.type() == partitions_event) {
    const std::vector<Bytes> owned = event.next_list();
    const Bytes ids = event.next();
    owners_.assign(first_->partitions(), {});
    for (size_t i = 0; i < owned.size(); ++i) {
      const Uuid owner = uuid_at(ids, i);
      for (binary::LittleReader in(owned[i]); !in.done();) {
        if (const auto partition = in.get<uint32_t>(); partition < owners_.size())
          owners_[partition] = owner;
      }
    }
  }
}

Task<bool> Client::has_left(Uuid member) {
  for (Backoff backoff(20ms, 1s);; co_await sleep(backoff.next())) {
    try {
      co_await member_for("");
    } catch (const Error&) {
      continue;
    }
    if (!view_.empty() && !view_.contains(member)) co_return true;
    if (const auto found = members_.find(member); found != members_.end() && found->second)
      co_return false;
  }
}

Task<std::shared_ptr<Member>> Client::member_for(std::string_view name) {
  while (!first_ || !connecting_.empty()) {
    co_await connect();
    if (first_) break;
  }
  if (owners_.empty() || members_.size() == 1) co_return first_;
  const auto owner = members_.find(owners_[partition_of(name, first_->partitions())]);
  co_return owner != members_.end() && owner->second ? owner->second : first_;
}

Task<Message> Client::call(const std::string_view* name, const Request& request) {
  for (Backoff backoff(20ms, 1s);; co_await sleep(backoff.next())) {
    const auto member = co_await member_for(name != nullptr ? *name : "");
    try {
      co_return co_await member->call(
          request, name != nullptr ? partition_of(*name, member->partitions()) : -1);
    } catch (const Error& failure) {
      if (failure.code() != Code::unavailable || backoff.attempts() == most_resends) throw;
    }
  }
}

Task<Message> Client::call(std::string_view name, const Request& request) {
  co_return co_await call(&name, request);
}

Task<Message> Client::call(const Request& request) { return call(nullptr, request); }

Task<std::unique_ptr<Client::Subscription>> Client::subscribe(std::string name, Request request,
                                                              uint32_t removal,
                                                              Member::Listener listener) {
  auto registration = std::make_unique<Registration>(*this, std::move(name), std::move(request),
                                                     removal, std::move(listener));
  co_await registration->start();
  co_return registration;
}

}  // namespace caravan::hazelcast
