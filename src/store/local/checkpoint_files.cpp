#include "store/local/checkpoint_files.h"

#include <xxhash.h>

#include "base/binary.h"
#include "base/error.h"

namespace caravan::store {
namespace {

constexpr uint64_t version = 1;
constexpr size_t header_bytes = 8 * sizeof(uint64_t);
constexpr uint64_t first_size = uint64_t{256} << 10;

std::string name_of(uint64_t generation) { return fmt::format("checkpoint-{}", generation % 2); }

uint64_t checksum_of(std::string_view fields, std::string_view state) {
  return XXH3_64bits_withSeed(state.data(), state.size(),
                              XXH3_64bits(fields.data(), fields.size()));
}

// Gives the generation, or 0 unless the file is whole and newer than `known`.
uint64_t read_newer(File& file, uint64_t known, Checkpoint& into) {
  std::array<char, header_bytes> header{};
  if (file.read(0, header) != header_bytes) return 0;
  binary::LittleReader in({header.data(), header_bytes});
  const auto checksum = in.get<uint64_t>();
  const std::string_view fields = in.rest();
  uint64_t written_by = 0, generation = 0, size = 0;
  for (uint64_t* field : {&written_by, &generation, &into.salt, &into.resume.block,
                          &into.resume.number, &into.resume.previous, &size}) {
    *field = in.get<uint64_t>();
  }
  if (generation <= known || size > file.size() - header_bytes) return 0;
  char* state = nullptr;
  into.state = Bytes::allocate(size, state);
  file.read(header_bytes, {state, size});
  if (checksum != checksum_of(fields, into.state)) return 0;
  if (written_by != version) {
    throw error(Code::bad_config, "the journal has version {}, and this program reads {}",
                written_by, version);
  }
  return generation;
}

}  // namespace

std::optional<Checkpoint> CheckpointFiles::load() {
  std::optional<Checkpoint> newest;
  for (const std::string& name : folder_.list()) {
    if (name != name_of(0) && name != name_of(1)) continue;
    const auto file = folder_.open(name);
    file->sync();  // The last process may have been killed before it could.
    Checkpoint found;
    if (const uint64_t generation = read_newer(*file, generation_, found)) {
      generation_ = generation;
      newest = std::move(found);
    }
  }
  return newest;
}

void CheckpointFiles::create(const Checkpoint& first) {
  for (const int slot : {0, 1}) folder_.create(name_of(slot))->allocate(first_size);
  save(first);
  folder_.sync();
}

void CheckpointFiles::save(const Checkpoint& checkpoint) {
  std::string header(sizeof(uint64_t), '\0');
  binary::LittleWriter out(header);
  const Link& resume = checkpoint.resume;
  for (const uint64_t field : {version, generation_ + 1, checkpoint.salt, resume.block,
                               resume.number, resume.previous, uint64_t{checkpoint.state.size()}}) {
    out.put<uint64_t>(field);
  }
  out.patch<uint64_t>(0, checksum_of(header.substr(sizeof(uint64_t)), checkpoint.state));

  const auto file = folder_.create(name_of(generation_ + 1));
  file->write(0, std::array<std::string_view, 2>{header, checkpoint.state});
  file->sync();
  ++generation_;
}

}  // namespace caravan::store
