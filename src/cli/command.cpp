#include "cli/command.h"

#include <CLI/CLI.hpp>

#include "base/log.h"
#include "base/text.h"
#include "caravan/error.h"
#include "io/files.h"

namespace caravan {
namespace {

constexpr int bad_usage = 2;

// The innermost command that the arguments named.
const CLI::App& chosen(const CLI::App& app) {
  const auto inner = app.get_subcommands();
  return inner.empty() ? app : chosen(*inner.front());
}

std::string suggestion(const CLI::App& app, const std::vector<std::string>& unknown) {
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands(nullptr)) known.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  return unknown.empty() ? "" : suggest(unknown.front(), known);
}

}  // namespace

struct Command::Shared {
  CLI::App root;
  const Registry* registry = nullptr;
  std::vector<std::shared_ptr<void>> kept;
  std::map<const CLI::App*, std::function<int()>> actions;
  std::vector<std::string> levels = {"trace", "debug", "info", "warn", "error", "off"};
  std::string log_level = "info";
};

Command::Argument& Command::Argument::required() {
  option_->required();
  return *this;
}

Command::Argument& Command::Argument::one_of(std::vector<std::string> choices) {
  option_->check(CLI::IsMember(std::move(choices)));
  return *this;
}

Command::Argument& Command::Argument::commas() {
  option_->delimiter(',');
  return *this;
}

Command::Argument& Command::Argument::from_environment(std::string variable) {
  option_->envname(std::move(variable));
  return *this;
}

Command::Command(std::string name, std::string description, std::string version,
                 const Registry& registry)
    : shared_(std::make_shared<Shared>()), app_(&shared_->root) {
  shared_->registry = &registry;
  app_->name(std::move(name))
      ->description(std::move(description))
      ->fallthrough()
      ->require_subcommand(0, 1);
  app_->set_version_flag("--version", version);
  option("--log-level", shared_->log_level, "LEVEL", "The least that is logged.")
      .one_of(shared_->levels);
}

Command Command::add(std::string name, std::string description) const {
  return {shared_, app_->add_subcommand(std::move(name), std::move(description))};
}

void Command::hold(std::shared_ptr<void> kept) const { shared_->kept.push_back(std::move(kept)); }

Command::Argument Command::option(std::string names, std::string& target, std::string value,
                                  std::string help) const {
  return Argument(app_->add_option(std::move(names), target, std::move(help))
                      ->type_name(std::move(value))
                      ->default_str(target));
}

Command::Argument Command::option(std::string names, std::vector<std::string>& target,
                                  std::string value, std::string help) const {
  const bool positional = !names.starts_with('-');
  return Argument(app_->add_option(std::move(names), target, std::move(help))
                      ->type_name(std::move(value))
                      ->allow_extra_args(positional));
}

Command::Argument Command::option(std::string names, uint64_t& target, std::string value,
                                  std::string help) const {
  CLI::Option* added =
      app_->add_option(std::move(names), target, std::move(help))->type_name(std::move(value));
  if (target != 0) added->capture_default_str();
  return Argument(added->check(CLI::Validator(CLI::NonNegativeNumber).description("")));
}

Command::Argument Command::option(std::string names, double& target, std::string value,
                                  std::string help) const {
  CLI::Option* added =
      app_->add_option(std::move(names), target, std::move(help))->type_name(std::move(value));
  if (target != 0) added->capture_default_str();
  return Argument(added->check(CLI::Validator(CLI::NonNegativeNumber).description("")));
}

void Command::flag(std::string names, bool& target, std::string help) const {
  app_->add_flag(std::move(names), target, std::move(help));
}

void Command::action(std::function<int()> run) const { shared_->actions[app_] = std::move(run); }

const Registry& Command::registry() const { return *shared_->registry; }

int Command::run(int argc, char** argv) const {
  try {
    app_->parse(argc, argv);
    const auto action = shared_->actions.find(&chosen(*app_));
    if (action == shared_->actions.end()) {
      std::cerr << app_->help();
      return bad_usage;
    }
    const auto& levels = shared_->levels;
    log::set_level(
        static_cast<log::Level>(std::ranges::find(levels, shared_->log_level) - levels.begin()));
    return action->second();
  } catch (const CLI::ParseError& failure) {
    if (failure.get_exit_code() == 0) return app_->exit(failure);
    const std::string hint = suggestion(chosen(*app_), app_->remaining(true));
    std::cerr << failure.what()
              << "\n  hint: " << (hint.empty() ? "--help lists what is accepted" : hint) << "\n";
    return bad_usage;
  } catch (...) {
    const Error failure = Error::current();
    std::cerr << failure.describe() << "\n";
    return failure.code() == Code::bad_config ? bad_usage : 1;
  }
}

void print(std::string_view text) { files::write_all(STDOUT_FILENO, text, "the output"); }

}  // namespace caravan
