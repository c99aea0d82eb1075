#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace caravan {

struct Settings {
  // Holds queues, parked messages and other state. Created only when needed.
  std::string data_dir = ".caravan";
  // The values of {{placeholders}}.
  std::map<std::string, std::string> properties;
  // URI schemes to replace with in-memory stand-ins. "all" means each that leaves this machine.
  std::vector<std::string> stubs;
  // Where the embedded broker accepts clients, such as "stomp://127.0.0.1:61613".
  std::vector<std::string> listen;
  // An address beyond loopback needs users, or anonymous access allowed.
  std::string users_file;
  bool allows_anonymous = false;
  // PEM files for listeners with TLS. With an authority, clients must show a certificate of it.
  std::string tls_certificate;
  std::string tls_key;
  std::string tls_client_authority;

  // How many exchanges of one source may overlap, where that cannot change the result.
  size_t window = 4096;
  // How many of its latest exchanges each mock: endpoint keeps.
  size_t mock_history = 10'000;
  // How long stopping may take before unfinished messages are left to their sources.
  std::chrono::milliseconds shutdown_timeout{10'000};
  // Lets Context::run end the process if a write is still stuck after that.
  bool exits_when_stuck = false;

  // Reasons to stop; zero means never.
  uint64_t max_messages = 0;
  std::chrono::milliseconds max_time{0};
  std::chrono::milliseconds max_idle_time{0};
};

// How a run ended.
struct Report {
  bool ok() const { return failed == 0 && unfinished == 0; }

  uint64_t messages = 0;    // Taken from sources.
  uint64_t failed = 0;      // Messages that nothing handled, and sources that broke down.
  uint64_t unfinished = 0;  // Left unacknowledged at the end.
};

}  // namespace caravan
