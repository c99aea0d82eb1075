#include "broker/users.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "io/loop.h"

namespace caravan::broker {
namespace {

constexpr std::string_view scheme = "pbkdf2-sha256";
constexpr size_t digest_bytes = 32;

struct Hash {
  static std::optional<Hash> parse(std::string_view text) {
    const auto parts = split(text, ':');
    if (parts.size() != 4 || parts[0] != scheme) return std::nullopt;
    const auto rounds = parse_integer(parts[1]);
    const auto salt = from_hex(parts[2]);
    const auto digest = from_hex(parts[3]);
    if (!rounds || *rounds < 1 || *rounds > 100'000'000 || !salt) return std::nullopt;
    if (!digest || digest->size() != digest_bytes) return std::nullopt;
    return Hash{static_cast<int>(*rounds), *salt, *digest};
  }

  int rounds;
  std::string salt;
  std::string digest;
};

std::string derive(std::string_view password, std::string_view salt, int rounds) {
  std::string digest(digest_bytes, '\0');
  if (PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()),
                        reinterpret_cast<const unsigned char*>(salt.data()),
                        static_cast<int>(salt.size()), rounds, EVP_sha256(), digest_bytes,
                        reinterpret_cast<unsigned char*>(digest.data())) != 1) {
    throw Error(Code::unavailable, "cannot hash a password");
  }
  return digest;
}

bool same_secret(const std::string& left, const std::string& right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

void add_grants(std::string_view text, std::vector<User::Grant>& grants) {
  const size_t equals = text.find('=');
  const std::string right = to_lower(text.substr(0, equals));
  if (equals == std::string_view::npos || (right != "read" && right != "write" && right != "all")) {
    throw Error(Code::bad_config, "a right is read=PATTERN, write=PATTERN or all=PATTERN");
  }
  const auto patterns = split(text.substr(equals + 1), ',');
  if (patterns.empty())
    throw error(Code::bad_config, "{}= needs a pattern, such as orders.>", right);
  for (const std::string_view pattern : patterns) {
    for (const auto kind : {Destination::Kind::queue, Destination::Kind::topic}) {
      if (right != "write") grants.push_back({Right::read, Destination::parse(pattern, kind)});
      if (right != "read") grants.push_back({Right::write, Destination::parse(pattern, kind)});
    }
  }
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  while (!(line = trim(line)).empty() && !line.starts_with('#')) {
    words.emplace_back(line.begin(), std::ranges::find_if(line, is_space));
    line.remove_prefix(words.back().size());
  }
  return words;
}

}  // namespace

bool User::may(Right right, const Destination& destination) const {
  return destination.is_temporary() || std::ranges::any_of(grants, [&](const Grant& grant) {
           return grant.right == right && grant.pattern.covers(destination);
         });
}

std::string hash_password(std::string_view password, int rounds) {
  const std::string salt = random_bytes(16);
  return fmt::format("{}:{}:{}:{}", scheme, rounds, to_hex(salt),
                     to_hex(derive(password, salt, rounds)));
}

void Users::parse(std::string_view text, const std::string& file) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const auto words = words_of(line);
    if (words.empty()) continue;
    try {
      if (!is_utf8(line) || line.find('\0') != std::string_view::npos) {
        throw Error(Code::bad_config, "this is not UTF-8 text");
      }
      if (words.size() < 3) throw Error(Code::bad_config, "expected NAME HASH RIGHT=PATTERN...");
      User user{std::string(words[0]), std::string(words[1])};
      for (const std::string_view word : std::span(words).subspan(2)) add_grants(word, user.grants);
      add(std::move(user));
    } catch (const Error& problem) {
      throw problem.at({file, number});
    }
  }
  if (empty()) throw Error(Code::bad_config, "the file names no user").at({file});
}

void Users::add(User user) {
  if (!Hash::parse(user.password_hash)) {
    throw error(Code::bad_config, "user {} has no valid password hash", printable(user.name))
        .hint("make one with 'caravan password'");
  }
  const std::string name = user.name;
  if (!accounts_.try_emplace(name, std::move(user)).second) {
    throw error(Code::bad_config, "user {} is named twice", printable(name));
  }
}

Task<const User*> Users::log_in(std::string name, std::string password) {
  static const std::string pepper = random_bytes(16);
  const auto found = accounts_.find(name);
  const std::string quick = derive(password, pepper, 1);
  const auto is_known = [&] {
    return found != accounts_.end() && same_secret(found->second.accepted, quick);
  };
  if (is_known()) co_return &found->second.user;

  // One slow check at a time, so that wrong passwords cannot take the threads that sync the disk.
  Turns::Ticket turn(checks_);
  co_await turn;
  if (!is_known() && !empty()) {
    // An unknown name takes as long as a wrong password.
    Account& account = (found != accounts_.end() ? found : accounts_.begin())->second;
    const Hash hash = *Hash::parse(account.user.password_hash);
    std::string digest;
    co_await offload([&] { digest = derive(password, hash.salt, hash.rounds); });
    if (same_secret(digest, hash.digest))
      account.accepted = found != accounts_.end() ? quick : account.accepted;
  }
  if (is_known()) co_return &found->second.user;
  throw Error(Code::denied, "the user name or the password is wrong")
      .as("java.lang.SecurityException");
}

}  // namespace caravan::broker
