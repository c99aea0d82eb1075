#include "io/local_socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>

#include "base/error.h"
#include "io/loop.h"
#include "io/timer.h"

namespace caravan {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

// A socket's path is limited to 107 bytes, so it goes through a descriptor of the folder.
struct Endpoint {
  Endpoint(const std::string& path, const std::string& name)
      : folder(open(path.c_str(), O_PATH | O_CLOEXEC)) {
    fmt::format("/proc/self/fd/{}/{}", folder.get(), name)
        .copy(address.sun_path, sizeof address.sun_path - 1);
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

  Descriptor folder;
  sockaddr_un address{AF_UNIX, {}};
};

class LocalListener final : public Listener {
 public:
  LocalListener(const std::string& folder, const std::string& name)
      : endpoint_(folder, name), socket_(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0)) {
    unlink(endpoint_.address.sun_path);
    if (fchmod(socket_.get(), 0600) != 0 ||
        bind(socket_.get(), endpoint_.get(), sizeof endpoint_.address) != 0 ||
        ::listen(socket_.get(), SOMAXCONN) != 0) {
      const int number = errno;
      throw os_error(number, fmt::format("cannot listen on {}/{}", folder, name));
    }
  }
  ~LocalListener() override { unlink(endpoint_.address.sun_path); }

  Task<std::unique_ptr<Connection>> accept() override {
    for (;;) {
      Descriptor client(accept4(socket_.get(), nullptr, nullptr, socket_flags));
      if (client) co_return adopt_socket(std::move(client));
      co_await (errno == EAGAIN ? readable(socket_.get()) : sleep(100ms));
    }
  }
  Address address() const override { return {}; }
  bool is_loopback() const override { return true; }

 private:
  const Endpoint endpoint_;
  const Descriptor socket_;
};

}  // namespace

std::unique_ptr<Listener> listen_locally(const std::string& folder, const std::string& name) {
  return std::make_unique<LocalListener>(folder, name);
}

std::unique_ptr<Connection> connect_locally(const std::string& folder, const std::string& name) {
  const Endpoint endpoint(folder, name);
  Descriptor client(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
  if (::connect(client.get(), endpoint.get(), sizeof endpoint.address) != 0) return nullptr;
  return adopt_socket(std::move(client));
}

}  // namespace caravan
