#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "io/loop.h"
#include "store/local/data_directory.h"
#include "store/local/folder.h"
#include "support/errors.h"

namespace caravan::store {
namespace {

class LocalState : public testing::Test {
 protected:
  LocalState() { path = std::string(mkdtemp(root.data())) + "/nested/data"; }
  ~LocalState() override { EXPECT_EQ(std::system(("rm -r " + root).c_str()), 0); }

  std::string root = testing::TempDir() + "caravan-XXXXXX";
  std::string path;
};

TEST_F(LocalState, ReadingCreatesNothing) {
  DataDirectory data(path);
  EXPECT_EQ(run_task([&] { return data.key_value().get("a"); }), std::nullopt);
  EXPECT_TRUE(run_task([&] { return data.key_value().scan("", "", 10); }).empty());
  EXPECT_NE(access(path.c_str(), F_OK), 0);
}

TEST_F(LocalState, WritesFromSeveralLoopsKeepTheirOrderAndSurviveReopening) {
  {
    DataDirectory data(path);
    const auto count = [&](std::string key) {
      run_task([&]() -> Task<> {
        Tasks writes;
        for (int i = 0; i <= 5000; ++i) writes.add(data.key_value().put(key, std::to_string(i)));
        writes.add(data.key_value().write({{key + "/gone", "x"}, {key + "/gone", std::nullopt}}));
        co_await writes.join();
      });
    };
    const std::jthread first(count, "k1"), second(count, "k2"), third(count, "other");
  }
  DataDirectory data(path);
  using Entries = std::vector<KeyValue::Entry>;
  const auto page = [&](std::string after) {
    return run_task([&] { return data.key_value().scan("k", after, 1); });
  };
  EXPECT_EQ(page(""), (Entries{{"k1", "5000"}}));
  EXPECT_EQ(page("k1"), (Entries{{"k2", "5000"}}));
  EXPECT_EQ(page("k2"), Entries{});
  EXPECT_EQ(run_task([&] { return data.key_value().get("other"); }), "5000");
}

TEST_F(LocalState, ASecondUserIsRefused) {
  DataDirectory first(path);
  first.create();
  DataDirectory second(path);
  EXPECT_FAILS_WITH(run_task([&] { return second.key_value().get("a"); }), "another process");
}

TEST_F(LocalState, AnUnknownFormatIsRefused) {
  const std::string_view later = "caravan data 2\n";
  disk_folder(path)->create("format")->write(0, {&later, 1});
  EXPECT_FAILS_WITH(DataDirectory(path).lock(), "has the format 'caravan data 2'");
}

}  // namespace
}  // namespace caravan::store
