#include "base/charset.h"
#include "base/error.h"
#include "base/text.h"
#include "components/file/file_options.h"
#include "engine/catalog.h"
#include "io/files.h"

namespace caravan {
namespace {

struct FileEndpoint final : EndpointDefinition, FileOptions {
  void describe(OptionTable& table) override {
    table.add("directoryName", folder, "The folder.").required().shorthand();
    table.add("fileName", file_name,
              "The file to read, or to write; it may hold ${...}. Writing defaults to "
              "CamelFileName, then to the exchange's id.");
    table.add(
        "doneFileName", done_file_name,
        "A marker that says a file is complete, such as ${file:name}.done: awaited, or written.");
    table.add("charset", charset, "That of the files, if not UTF-8.");
    table.add("autoCreate", makes_folders, "Make missing folders.");
    describe_writing(table);
    describe_reading(table);
    // Every write is synced, goes through a temporary name, and stays inside the folder.
    table.ignore(
        "tempPrefix tempFileName forceWrites bufferSize eagerDeleteTargetFile "
        "jailStartingDirectory "
        "copyAndDeleteOnRenameFail renameUsingCopy readLockLoggingLevel readLockMarkerFile "
        "readLockDeleteOrphanLockFiles readLockRemoveOnCommit readLockRemoveOnRollback preSort "
        "eagerMaxMessagesPerPoll idempotentEager probeContentType browseLimit");
    table.needs_java(
        "filter sorter processStrategy exclusiveReadLockStrategy moveExistingFileStrategy");
  }

  void describe_writing(OptionTable& table) {
    table
        .add("fileExist", exists, {"Override", "Append", "Fail", "Ignore", "Move", "TryRename"},
             "What to do when the file is there.")
        .producer_only();
    table.add("moveExisting", move_existing, "Where Move puts it.").producer_only();
    table.add("appendChars", append_chars, "Text to write after each body, such as \\n.")
        .producer_only();
    table.add("flatten", flattens, "Drop the folders from the file's name.");
    table.add("allowNullBody", allows_null, "Write an empty file for a null body.").producer_only();
    table.add("chmod", permissions, "The file's permissions, in octal.").producer_only();
  }

  void describe_reading(OptionTable& table) {
    table.add("noop", leaves, "Leave each file in place, and take it once in a run.")
        .consumer_only();
    table.add("delete", deletes, "Delete a finished file.").consumer_only();
    table.add("move", move, "Where a finished file goes; by default .camel beside it.")
        .consumer_only();
    table
        .add("moveFailed", move_failed,
             "Where a file goes if it, or any part of it, fails. Nothing is then parked.")
        .consumer_only();
    table.add("preMove", pre_move, "Where a file goes before it is read.").consumer_only();
    table.add("idempotent", idempotent, "Take each file once in a run; on with noop.")
        .consumer_only();
    table.add("idempotentKey", idempotent_key, "What identifies a file, if not its path.")
        .consumer_only();
    table.add("recursive", recursive, "Look in subfolders.").consumer_only();
    table.add("minDepth", min_depth, "Take no file above this level; 1 is the folder itself.")
        .consumer_only();
    table.add("maxDepth", max_depth, "Take none below this level.").consumer_only();
    table.add("includeHiddenFiles", includes_hidden, "Take names that start with a dot.")
        .consumer_only();
    table
        .add("include", include, "Take only names that match this regular expression, in any case.")
        .consumer_only();
    table.add("exclude", exclude, "Skip names that match this one.").consumer_only();
    table.add("includeExt", include_extensions, "Take only these extensions.").consumer_only();
    table.add("excludeExt", exclude_extensions, "Skip these extensions.").consumer_only();
    table
        .add("antInclude", ant_include,
             "Take only paths that match one of these, such as **/*.csv.")
        .consumer_only();
    table.add("antExclude", ant_exclude, "Skip paths that match one of these.").consumer_only();
    table.add("filterFile", filter, "Take only files for which this Simple condition holds.")
        .consumer_only();
    table
        .add("sortBy", sort_by,
             "The order, such as reverse:file:modified;file:name. By default, by name.")
        .consumer_only();
    table.add("maxMessagesPerPoll", per_poll, "The most files a poll takes; 0 is all.")
        .consumer_only();
    table
        .add("sendEmptyMessageWhenIdle", sends_empty,
             "Send an empty message when a poll finds nothing.")
        .consumer_only();
    table.add("startingDirectoryMustExist", must_exist, "Refuse to start without the folder.")
        .consumer_only();
    table
        .add("readLock", read_lock,
             {"none", "changed", "markerFile", "fileLock", "rename", "idempotent",
              "idempotent-changed", "idempotent-rename"},
             "A file that is open for writing is never taken. All but `none` also wait until it "
             "has stopped changing, and "
             "markerFile, fileLock and rename keep other processes from taking it too.")
        .consumer_only();
    table.add("readLockCheckInterval", quiet_time, "How long a file must have been unchanged.")
        .consumer_only();
    table.add("readLockMinAge", min_age, "How old its modification time must be.").consumer_only();
    table.add("readLockMinLength", min_length, "How large it must be.").consumer_only();
    table
        .add("readLockTimeout", lock_timeout,
             "How long the last of repeatCount polls waits for changing files.")
        .consumer_only();

    schedule.describe(table);
  }

  void check() {
    if (folder.find("${") != std::string::npos) {
      throw Error(Code::bad_config, "the folder cannot hold ${...}")
          .hint("put the varying part in fileName");
    }
    if (!charset.empty() && !is_charset(charset))
      throw error(Code::bad_config, "there is no charset '{}'", printable(charset));
    folder = files::normal(folder);
  }

  StepPtr producer(Compiler& compiler) override {
    check();
    return file_producer(compiler, *this);
  }

  ConsumerPtr consumer(Compiler& compiler) override {
    check();
    return file_consumer(compiler, *this);
  }
};

}  // namespace

void add_file_component(Catalog& catalog) {
  catalog.components.add<FileEndpoint>("file",
                                       "Reads the files of a folder, or writes files into it.");
}

}  // namespace caravan
