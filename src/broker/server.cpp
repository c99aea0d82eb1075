#include "broker/server.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "broker/control/protocol.h"
#include "io/files.h"
#include "io/local_socket.h"
#include "io/timer.h"

namespace caravan::broker {
namespace {

struct Scheme {
  std::string_view name;
  uint16_t port;
  bool uses_tls;
  FrontEnd* front_end;
};

constexpr std::array schemes = {
    Scheme{"tcp", 61616, false, serve_openwire},
    Scheme{"ssl", 61617, true, serve_openwire},
    Scheme{"stomp", 61613, false, serve_stomp},
    Scheme{"stomp+ssl", 61612, true, serve_stomp},
};

// Clients must never take the descriptors that the store needs.
size_t most_connections() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur - std::min<rlim_t>(files.rlim_cur / 2, 512);
}

}  // namespace

Server::Server(const ServerOptions& options) {
  if (options.allow_anonymous && (!options.users_file.empty() || !options.users.empty()))
    throw Error(Code::bad_config, "users and --allow-anonymous contradict each other");
  if (!options.users_file.empty())
    users_.parse(files::read_configuration(options.users_file), options.users_file);
  for (const User& user : options.users) users_.add(user);
  for (const std::string& url : options.listen) bind(url, options);
  const bool uses_tls =
      std::ranges::any_of(doors_, [](const Door& door) { return door.scheme.ends_with("ssl"); });
  if (!uses_tls &&
      !(options.tls.certificate_file + options.tls.key_file + options.tls.trusted_file).empty()) {
    throw Error(Code::bad_config, "TLS files are given, but no listener uses TLS")
        .hint("add --listen ssl://HOST:PORT or stomp+ssl://HOST:PORT");
  }
}

Server::~Server() = default;

void Server::bind(const std::string& url, const ServerOptions& options) {
  const size_t end = url.find("://");
  const auto* scheme = std::ranges::find(schemes, to_lower(url.substr(0, end)), &Scheme::name);
  std::string_view place = end == std::string::npos ? "" : std::string_view(url).substr(end + 3);
  if (place.ends_with('/')) place.remove_suffix(1);
  if (end == std::string::npos || scheme == schemes.end() ||
      place.find_first_of("/?@") != place.npos) {
    std::vector<std::string> forms;
    for (const Scheme& known : schemes) forms.push_back(fmt::format("{}://HOST:PORT", known.name));
    throw error(Code::bad_config, "--listen takes {}", join(forms, " or "));
  }
  auto listener = listen(Address::parse(place, scheme->port),
                         scheme->uses_tls ? server_tls(options.tls) : nullptr);
  if (!listener->is_loopback() && users_.empty() && !options.allow_anonymous) {
    throw error(Code::bad_config, "{} would let anyone on the network read and send messages", url)
        .hint("add --users FILE, or --allow-anonymous");
  }
  doors_.push_back({std::string(scheme->name), scheme->front_end, std::move(listener)});
}

void Server::start(Broker& broker, store::DataDirectory& data) {
  acceptors_.add(answer_commands(broker, data));
  for (Door& door : doors_) {
    acceptors_.add(accept(door, broker));
    log::info("broker", "listening on {}://{}", door.scheme, door.listener->address().str());
  }
}

Task<> Server::accept(Door& door, Broker& broker) {
  for (;;) {
    co_await connections_.join(most_connections());
    connections_.add(serve(co_await door.listener->accept(), door.front_end, broker));
  }
}

Task<> Server::serve(std::unique_ptr<Connection> connection, FrontEnd* front_end, Broker& broker) {
  co_await front_end(*connection, broker, users_);
}

Task<> Server::answer_commands(Broker& broker, store::DataDirectory& data) {
  while (!data.is_locked()) co_await sleep(100ms);
  Door door{"", control::serve, listen_locally(data.path(), control::socket_name)};
  co_await accept(door, broker);
}

}  // namespace caravan::broker
