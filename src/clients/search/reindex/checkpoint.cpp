#include "clients/search/reindex/checkpoint.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "io/files.h"

namespace caravan::search {
namespace {

constexpr int format_version = 1;

constexpr std::pair<const char*, uint64_t Checkpoint::*> numbers[] = {
    {"slices", &Checkpoint::slices},
    {"width", &Checkpoint::width},
    {"targetHad", &Checkpoint::target_had},
    {"copied", &Checkpoint::copied},
    {"targetMark", &Checkpoint::target_mark}};

}  // namespace

Value load_versioned(const std::string& path) {
  if (::access(path.c_str(), F_OK) != 0) return {};
  try {
    Value content = Value::from_json(Bytes(files::read_configuration(path)));
    if (content["version"] != Value(format_version))
      throw error(Code::corrupt, "its format is not version {}", format_version);
    return content;
  } catch (const Error& failure) {
    throw failure.during("cannot use " + printable(path));
  }
}

void save_versioned(const std::string& path, Map content) {
  content.set("version", format_version);
  const std::string temporary = path + ".new";
  const Descriptor file = files::open(temporary, O_WRONLY | O_CREAT | O_TRUNC);
  files::write_all(file.get(), Value(content).to_json().str() + "\n", temporary);
  files::sync(file.get(), temporary);
  rename_durably(temporary, path);
}

void rename_durably(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0)
    throw os_error(errno, "cannot write " + printable(to));
  const std::string folder(files::parent(to));
  files::sync(files::open(folder, O_RDONLY | O_DIRECTORY).get(), folder);
}

std::optional<Checkpoint> Checkpoint::load(const std::string& path) {
  const Value saved = load_versioned(path);
  if (saved.is_null()) return std::nullopt;
  Checkpoint checkpoint{saved["ends"].to_string(), saved["idPrefix"].to_string()};
  for (const auto& [name, member] : numbers) checkpoint.*member = saved[name].to_integer();
  for (const Value& slice : saved["done"].to_list()) checkpoint.done.insert(slice.to_integer());
  return checkpoint;
}

void Checkpoint::save(const std::string& path) const {
  Map content{{"ends", ends},
              {"idPrefix", id_prefix},
              {"done", List(std::vector<Value>(done.begin(), done.end()))}};
  for (const auto& [name, member] : numbers) content.set(name, this->*member);
  files::make_folders(std::string(files::parent(path)));
  save_versioned(path, std::move(content));
}

}  // namespace caravan::search
