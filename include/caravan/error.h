#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>

namespace caravan {

// What kind of failure an error is. The engine decides by this what happens to the message.
enum class Code : uint8_t {
  bad_config,       // A route, option or command line is wrong.
  bad_message,      // The message's own fault: trying again gives the same result.
  unavailable,      // An outage, and trying again is safe.
  unknown_outcome,  // A write may or may not have happened, so it is not tried again.
  timeout,          // A deadline passed.
  denied,           // A login or a right was refused.
  corrupt,          // Stored data or a peer's bytes make no sense.
  stopped,          // Shutdown ended the work.
};

// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

// Says what went wrong, where, and what to do next. It never holds a secret.
class Error : public std::exception {
 public:
  Error(Code code, std::string message);
  Error(const Error&);
  Error(Error&&) noexcept;
  Error& operator=(const Error&);
  Error& operator=(Error&&) noexcept;
  ~Error() override;

  // The exception being handled, as an Error.
  static Error current();

  // Keeps a location that is already set, since the innermost is the most precise.
  Error at(const Location& location) const;
  Error hint(std::string text) const;
  // Names the Java exception class by which onException and doCatch match this error.
  Error as(std::string java_class) const;
  Error caused_by(Error cause) const;
  // Puts "`context`: " before the message.
  Error during(const std::string& context) const;

  Code code() const { return code_; }
  const std::string& message() const { return message_; }
  const std::string& hint() const { return hint_; }
  const Location& location() const { return location_; }
  std::string java_class() const;
  const Error* cause() const { return cause_.get(); }
  const char* what() const noexcept override { return message_.c_str(); }

  // "file:line:column: message", with the cause and the hint on further lines.
  std::string describe() const;

 private:
  Code code_;
  std::string message_;
  std::string hint_;
  std::string java_class_;
  Location location_;
  std::shared_ptr<const Error> cause_;
};

}  // namespace caravan
