#include "base/error.h"

#include <cerrno>
#include <system_error>

namespace caravan {

Error::Error(Code code, std::string message) : code_(code), message_(std::move(message)) {}
Error::Error(const Error&) = default;
Error::Error(Error&&) noexcept = default;
Error& Error::operator=(const Error&) = default;
Error& Error::operator=(Error&&) noexcept = default;
Error::~Error() = default;

Error Error::current() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::invalid_argument& error) {
    return Error(Code::bad_message, error.what()).as("java.lang.IllegalArgumentException");
  } catch (const std::exception& error) {
    return {Code::bad_message, error.what()};
  } catch (...) {
    return {Code::bad_message, "an exception that is no std::exception"};
  }
}

Error Error::at(const Location& location) const {
  Error copy = *this;
  if (location_.file.empty() && location_.line == 0) copy.location_ = location;
  return copy;
}

Error Error::hint(std::string text) const {
  Error copy = *this;
  copy.hint_ = std::move(text);
  return copy;
}

Error Error::as(std::string java_class) const {
  Error copy = *this;
  copy.java_class_ = std::move(java_class);
  return copy;
}

Error Error::caused_by(Error cause) const {
  Error copy = *this;
  copy.cause_ = std::make_shared<const Error>(std::move(cause));
  return copy;
}

Error Error::during(const std::string& context) const {
  Error copy = *this;
  copy.message_ = context + ": " + message_;
  return copy;
}

std::string Error::java_class() const {
  if (!java_class_.empty()) return java_class_;
  switch (code_) {
    case Code::bad_config:
      return "java.lang.IllegalArgumentException";
    case Code::unavailable:
    case Code::unknown_outcome:
    case Code::corrupt:
      return "java.io.IOException";
    case Code::timeout:
      return "java.util.concurrent.TimeoutException";
    case Code::denied:
      return "java.lang.SecurityException";
    case Code::stopped:
      return "java.util.concurrent.RejectedExecutionException";
    case Code::bad_message:
      break;
  }
  return "java.lang.RuntimeException";
}

std::string Error::describe() const {
  std::string text = location_.file;
  if (location_.line > 0) text += fmt::format(":{}", location_.line);
  if (location_.column > 0) text += fmt::format(":{}", location_.column);
  if (!text.empty()) text += ": ";
  text += message_;
  for (const Error* inner = cause(); inner != nullptr; inner = inner->cause()) {
    text += "\n  cause: " + inner->message_;
  }
  if (!hint_.empty()) text += "\n  hint: " + hint_;
  return text;
}

Error os_error(int number, std::string_view action) {
  const bool outage = number == ENOSPC || number == EDQUOT || number == EIO || number == EMFILE ||
                      number == ENFILE || number == ENOMEM || number == EROFS || number == ESTALE;
  return error(outage ? Code::unavailable : Code::bad_message, "{}: {}", action,
               std::generic_category().message(number))
      .as(number == ENOENT ? "java.io.FileNotFoundException" : "java.io.IOException");
}

}  // namespace caravan
