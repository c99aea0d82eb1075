#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace caravan {

class Registry;

// A command and its arguments. CLI11 stays behind this, as it is slow to compile.
//
//   Command list = parent.add("list", "Show the queues.");
//   auto& options = list.keep<Options>();
//   list.option("--data-dir", options.folder, "DIR", "Where the queues are.");
//   list.action([&options] { ...; return 0; });
//
// An action gives the exit status, or throws: Code::bad_config exits 2, and anything else 1.
class Command {
 public:
  class Argument {
   public:
    explicit Argument(CLI::Option* option) : option_(option) {}
    Argument& required();
    Argument& one_of(std::vector<std::string> choices);
    // Lets one use hold several values, separated by commas.
    Argument& commas();
    // Takes the value from this environment variable when it is not given, as for a password.
    Argument& from_environment(std::string variable);

   private:
    CLI::Option* option_;
  };

  Command(std::string name, std::string description, std::string version, const Registry& registry);

  Command add(std::string name, std::string description) const;
  // A T that lasts as long as the commands do.
  template <class T>
  T& keep() const {
    auto kept = std::make_shared<T>();
    hold(kept);
    return *kept;
  }

  // `names` is "-k,--keyspace", or "FILE" for a positional argument. `value` names it in the help.
  // Numbers may not be negative.
  Argument option(std::string names, std::string& target, std::string value,
                  std::string help) const;
  Argument option(std::string names, std::vector<std::string>& target, std::string value,
                  std::string help) const;
  Argument option(std::string names, uint64_t& target, std::string value, std::string help) const;
  Argument option(std::string names, double& target, std::string value, std::string help) const;
  void flag(std::string names, bool& target, std::string help) const;
  void action(std::function<int()> run) const;

  // The program's own beans and components.
  const Registry& registry() const;
  // Parses the arguments, and runs the chosen action. Returns the exit status.
  int run(int argc, char** argv) const;

 private:
  struct Shared;
  Command(std::shared_ptr<Shared> shared, CLI::App* app) : shared_(std::move(shared)), app_(app) {}
  void hold(std::shared_ptr<void> kept) const;

  std::shared_ptr<Shared> shared_;
  CLI::App* app_;
};

// Data goes to standard output, and all else to standard error.
void print(std::string_view text);

}  // namespace caravan
