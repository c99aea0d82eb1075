#include "components/file/file_finder.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/text.h"
#include "io/files.h"
#include "model/uri.h"

namespace caravan {
namespace {

Regex ant_pattern(std::string_view pattern) {
  std::string regex;
  while (!pattern.empty()) {
    const size_t taken = pattern.starts_with("**/") ? 3 : pattern.starts_with("**") ? 2 : 1;
    if (taken > 1) {
      regex += taken == 3 ? "(.*/)?" : ".*";
    } else if (pattern[0] == '*' || pattern[0] == '?') {
      regex += pattern[0] == '*' ? "[^/]*" : "[^/]";
    } else {
      if (std::string_view("\\.[]{}()+^$|").find(pattern[0]) != std::string_view::npos)
        regex += '\\';
      regex += pattern[0];
    }
    pattern.remove_prefix(taken);
  }
  return Regex(regex);
}

bool has_extension(std::string_view name, const std::vector<std::string>& extensions) {
  return std::ranges::any_of(extensions, [&](const std::string& extension) {
    return to_lower(name).ends_with("." + to_lower(extension));
  });
}

}  // namespace

bool FoundFile::is_unchanged(const struct stat& now) const {
  return now.st_ino == status.st_ino && now.st_size == status.st_size &&
         now.st_mtim.tv_sec == status.st_mtim.tv_sec &&
         now.st_mtim.tv_nsec == status.st_mtim.tv_nsec;
}

FileFinder::FileFinder(Compiler& compiler, const FileOptions& options) : options_(options) {
  if (!options.include.empty()) include_.emplace(options.include, Regex::Case::ignored);
  if (!options.exclude.empty()) exclude_.emplace(options.exclude, Regex::Case::ignored);
  for (const std::string& pattern : options.ant_include)
    ant_include_.push_back(ant_pattern(pattern));
  for (const std::string& pattern : options.ant_exclude)
    ant_exclude_.push_back(ant_pattern(pattern));
  if (!options.file_name.empty()) name_ = compiler.simple(options.file_name);
  if (!options.filter.empty()) {
    const Node condition{"simple", options.filter, compiler.node().location};
    filter_ = compiler.predicate(&condition);
  }
  for (std::string_view key : split(options.sort_by, ';')) {
    const bool reversed = take_prefix(key, "reverse:");
    const bool ignores_case = take_prefix(key, "ignoreCase:");
    const bool wrapped = key.find('$') != std::string_view::npos;
    order_.push_back({compiler.simple(wrapped ? std::string(key) : "${" + std::string(key) + "}"),
                      reversed, ignores_case});
  }
}

bool FileFinder::wants(const std::string& relative) const {
  const std::string_view name = files::base_name(relative);
  const auto matches = [&](const Regex& pattern) { return pattern.matches(relative); };
  if (name.starts_with(".caravan-") || name.ends_with(".camelLock")) return false;
  if ((include_ && !include_->matches(name)) || (exclude_ && exclude_->matches(name))) return false;
  if (!options_.include_extensions.empty() && !has_extension(name, options_.include_extensions))
    return false;
  if (has_extension(name, options_.exclude_extensions) ||
      std::ranges::any_of(ant_exclude_, matches))
    return false;
  if (!ant_include_.empty() && std::ranges::none_of(ant_include_, matches)) return false;
  if (options_.done_file_name.empty()) return true;
  const std::string path = files::join(options_.folder, relative);
  const std::string marker = done_path(options_.done_file_name, path);
  return marker != path && ::access(marker.c_str(), F_OK) == 0;
}

void FileFinder::list_into(std::vector<FoundFile>& found, const std::string& relative,
                           int depth) const {
  const std::string path =
      relative == "." ? options_.folder : files::join(options_.folder, relative);
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
  if (!folder && errno == ENOENT) return;
  if (!folder) throw os_error(errno, "cannot list " + printable(path));
  while (const dirent* entry =
             ::readdir(folder.get())) {  // NOLINT(concurrency-mt-unsafe): own stream.
    const std::string_view name = entry->d_name;
    FoundFile file{files::join(relative, name)};
    if (name.starts_with('.') && !options_.includes_hidden) continue;
    if (::fstatat(::dirfd(folder.get()), entry->d_name, &file.status, 0) != 0) continue;
    if (S_ISREG(file.status.st_mode)) {
      if (depth >= options_.min_depth && wants(file.name)) found.push_back(std::move(file));
    } else if (S_ISDIR(file.status.st_mode) && options_.recursive && depth < options_.max_depth &&
               !name.starts_with('.')) {
      list_into(found, file.name, depth + 1);
    }
  }
}

std::vector<FoundFile> FileFinder::list() const {
  std::vector<FoundFile> found;
  list_into(found, ".", 1);
  std::ranges::sort(found, {}, &FoundFile::name);
  return found;
}

Exchange FileFinder::describe(const FoundFile& file) const {
  Exchange exchange;
  describe_file(exchange.headers, options_.folder, file.name);
  exchange.headers.set(Bytes::fixed("CamelFileLength"), file.status.st_size);
  exchange.headers.set(Bytes::fixed("CamelFileLastModified"), file.modified());
  return exchange;
}

void FileFinder::refine(std::vector<FoundFile>& found) const {
  const std::string only = name_ ? name_->evaluate({}).to_string() : "";
  std::erase_if(found, [&](const FoundFile& file) {
    return (name_ && file.name != only && files::base_name(file.name) != only) ||
           (filter_ && !filter_->matches(describe(file)));
  });
  if (order_.empty()) return;

  std::vector<std::pair<std::vector<Value>, FoundFile>> keyed;
  for (FoundFile& file : found) {
    const Exchange described = describe(file);
    std::vector<Value> keys;
    for (const SortKey& key : order_) {
      const Value value = key.value->evaluate(described);
      const bool numeric =
          value.kind() == Value::Kind::integer || value.kind() == Value::Kind::time;
      keys.push_back(
          numeric ? Value(value.to_integer())
                  : Value(key.ignores_case ? to_lower(value.to_string()) : value.to_string()));
    }
    keyed.emplace_back(std::move(keys), std::move(file));
  }
  std::ranges::sort(keyed, [&](const auto& left, const auto& right) {
    for (size_t i = 0; i < order_.size(); ++i) {
      const Value& ours = left.first[i];
      const Value& theirs = right.first[i];
      const auto order = ours.is_number() && theirs.is_number()
                             ? ours.to_integer() <=> theirs.to_integer()
                             : ours.view() <=> theirs.view();
      if (order != 0) return (order < 0) != order_[i].reversed;
    }
    return left.second.name < right.second.name;
  });
  for (size_t i = 0; i < found.size(); ++i) found[i] = std::move(keyed[i].second);
}

}  // namespace caravan
